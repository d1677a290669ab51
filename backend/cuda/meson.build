cuda_planning_sources = files('assemble.cpp', 'launch.cpp', 'single.cpp', 'tiling.cpp')

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  cuda_sources = files('absent.cpp')
  cuda_args = []
  cuda_dep = declare_dependency()
  subdir_done()
endif

fs = import('fs')
cuda_root = fs.parent(fs.parent(nvcc.full_path()))
# NVIDIA's installers and conda keep headers and libraries under targets/.
cuda_target = cuda_root / 'targets' / host_machine.cpu_family() + '-linux'
cuda_files = fs.is_dir(cuda_target / 'include') ? cuda_target : cuda_root
cuda_dep = declare_dependency(
  compile_args: cuda_files == '/usr' ? [] : ['-isystem', cuda_files / 'include'],
  dependencies: [
    cpp.find_library('cudart_static', dirs: [cuda_files / 'lib64', cuda_files / 'lib', cuda_files / 'lib/x64']),
    cpp.find_library('dl', required: false),
    cpp.find_library('rt', required: false),
  ],
)

cuda_archs = get_option('cuda-archs')
device_query = find_program(cuda_root / 'bin/__nvcc_device_query', required: false)
if cuda_archs.length() == 0 and device_query.found()
  present = run_command(device_query, check: false)
  cuda_archs = present.returncode() == 0 ? present.stdout().strip().split(',') : []
endif
if cuda_archs.length() == 0
  # Machine code serves later minors of its major, and the PTX of the last serves newer GPUs.
  cuda_archs = ['75', '80', '90']
endif

# nvcc runs as a custom target: Meson 1.0's CUDA language misses header changes, and would make
# parent projects link with nvcc.
nvcc_args = [
  '-std=c++20', '-O3', '-fmad=false',
  '-I' + meson.project_source_root() / 'include',
  '-I' + meson.project_source_root() / 'backend',
]
nvcc_args += host_machine.system() == 'windows' ? [] : ['-Xcompiler=-fPIC,-fvisibility=hidden']
nvcc_args += get_option('debug') ? ['-lineinfo'] : []
nvcc_args += get_option('werror') ? ['-Werror=all-warnings'] : []
nvcc_gencode = []
newest = 0
foreach arch : cuda_archs
  nvcc_gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  newest = arch.to_int() > newest ? arch.to_int() : newest
endforeach
nvcc_gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)

nvcc_help = run_command(nvcc, '--help', check: true).stdout()
nvcc_args += nvcc_help.contains('--compress-mode') ? ['--compress-mode=size'] : []
# The interpreter's switch must be one jump, not a tree of comparisons.
nvcc_args += nvcc_help.contains('--jump-table-density') ? ['--jump-table-density=0'] : []

cuda_sources = files('context.cpp', 'device.cpp', 'discover.cpp', 'pool.cpp', 'status.cpp', 'stream.cpp')
cuda_args = ['-DGPUVEC_CUDA_ARCHS="@0@"'.format(' '.join(cuda_archs))]
foreach name, source : {
  'interpreter_wide': ['interpreter.cu', ['-DGPUVEC_VARIANT=wide']],
  'interpreter_narrow': ['interpreter.cu', ['-DGPUVEC_VARIANT=narrow']],
  'interpreter_one_lane': ['interpreter.cu', ['-DGPUVEC_VARIANT=one_lane']],
  'interpreter_one_lane_short': ['interpreter.cu', ['-DGPUVEC_VARIANT=one_lane_short']],
  'interpreter_lean': ['interpreter.cu', ['-DGPUVEC_VARIANT=lean']],
  'single_kernels': ['single_kernels.cu', []],
}
  cuda_sources += custom_target(name,
    input: source[0],
    output: name + '.o',
    depfile: name + '.d',
    command: [nvcc, nvcc_args, nvcc_gencode, source[1], '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach
