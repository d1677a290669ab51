bench_sources = files('cpu.cpp', 'main.cpp', 'report.cpp')
bench_args = []
if nvcc.found()
  bench_args += '-DBENCH_CUDA'
  bench_sources += [files('gpu.cpp', 'host_memory.cpp'), custom_target('peers',
    input: 'peers.cu',
    output: 'peers.o',
    depfile: 'peers.d',
    command: [nvcc, '-std=c++20', '-O3', nvcc_gencode, '-Xcompiler=-fPIC', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )]
endif

cpu_peers = static_library('cpu_peers', 'cpu_peers.cpp',
  cpp_args: cpp.get_supported_arguments('-O3', '-march=native', '-ffp-contract=fast'),
  dependencies: openmp,
  build_by_default: false,
)

executable('bench', bench_sources,
  cpp_args: bench_args,
  link_with: cpu_peers,
  dependencies: [gpuvec_dep, cuda_runtime, host_deps],
  build_by_default: false,
)
