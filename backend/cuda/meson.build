subdir('toolkit')
cuda_recipes = {}
has_nvtx = false
if not nvcc.found()
  cuda_sources = files('absent.cpp')
  cuda_headers = declare_dependency()
  cuda_runtime = declare_dependency()
  subdir_done()
endif

cuda_library_dirs = [cuda_files / 'lib64', cuda_files / 'lib', cuda_files / 'lib/x64']
cuda_include = (for_windows ? '-I' : '-isystem') + cuda_files / 'include'
cuda_headers = declare_dependency(compile_args: cuda_files == '/usr' ? [] : cuda_include)
cuda_runtime = declare_dependency(dependencies: [
  cpp.find_library('cudart_static', dirs: cuda_library_dirs),
  cpp.find_library('rt', required: false),
])
has_nvtx = fs.is_file(cuda_files / 'include/nvtx3/nvToolsExt.h')

# nvcc runs as a custom target: Meson 1.0's CUDA language misses header changes, and would make
# parent projects link with nvcc.
nvcc_args = [
  '-std=c++20', '-fmad=false', '-Wno-deprecated-gpu-targets',
  # Our CUB must not meet an application's, and has no ranges of its own in a profile.
  '-DTHRUST_CUB_WRAPPED_NAMESPACE=gpuvec_cccl', '-DCCCL_DISABLE_NVTX',
  '-I' + meson.project_source_root() / 'include',
  '-I' + meson.project_source_root() / 'backend',
]
if for_windows
  # Every object in a DLL must name the same C runtime.
  crt = get_option('b_vscrt')
  crt_suffix = get_option('buildtype') == 'debug' ? 'd' : ''
  crt_flags = {
    'none': [], 'md': ['-Xcompiler=/MD'], 'mdd': ['-Xcompiler=/MDd'], 'mt': ['-Xcompiler=/MT'], 'mtd': ['-Xcompiler=/MTd'],
    'from_buildtype': ['-Xcompiler=/MD' + crt_suffix], 'static_from_buildtype': ['-Xcompiler=/MT' + crt_suffix],
  }
  nvcc_args += crt_flags[crt] + ['-Xcompiler=/EHsc,/Zc:preprocessor', '-DNOMINMAX']
else
  nvcc_args += '-Xcompiler=-fPIC,-fvisibility=hidden'
  only_gcc = '-Xcompiler=-fno-gnu-unique'
  nvcc_args += run_command(nvcc, nvcc_host, only_gcc, nvcc_probe, check: false).returncode() == 0 ? only_gcc : []
endif
nvcc_args += get_option('werror') ? ['-Werror=all-warnings'] : []
# What it compiles for, and with. The benchmark's kernels need these too.
nvcc_machine_code = nvcc_host
virtual_archs = []
newest = 0
foreach arch : cuda_archs
  nvcc_machine_code += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  number = arch.strip('af').to_int() # the PTX of 90a would serve no newer GPU
  virtual_archs += number in virtual_archs ? [] : number
  newest = number > newest ? number : newest
endforeach
nvcc_gencode = nvcc_machine_code + '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)

# PTX serves every later GPU. Unless the user has chosen, that of the oldest makes a build safe to
# hand on.
oldest_ptx = newest
foreach number : are_archs_given ? [] : known_archs
  oldest_ptx = number < oldest_ptx ? number : oldest_ptx
endforeach
virtual_archs += oldest_ptx in virtual_archs ? [] : oldest_ptx
with_ptx = []
foreach number : oldest_ptx == newest ? [newest] : [oldest_ptx, newest]
  with_ptx += '-gencode=arch=compute_@0@,code=compute_@0@'.format(number)
endforeach
nvcc_code_args = nvcc_machine_code + (debug_backend ? ['-g', '-G'] : ['-O1']) # which is for the host's part alone
nvcc_code_args += get_option('debug') and not debug_backend ? ['-lineinfo'] : []

# CUDA 12.8 can compress too, but drivers before 550 could not read the result.
nvcc_args += nvcc_release.contains('release 12.') ? [] : ['--compress-mode=size']
if nvcc_release.contains('release 12.0')
  nvcc_args += '-DGPUVEC_CUDA_12_0'
  backend_args += '-DGPUVEC_CUDA_12_0'
endif
# The interpreter's switch must be one jump, not a tree of comparisons.
nvcc_help = run_command(nvcc, '--help', check: true).stdout()
nvcc_args += nvcc_help.contains('--jump-table-density') ? ['--jump-table-density=0'] : []

backend_args += '-DGPUVEC_CUDA_ARCHS="@0@"'.format(','.join(cuda_archs))
backend_args += '-DGPUVEC_OLDEST_PTX=@0@'.format(oldest_ptx)
backend_args += has_nvtx ? '-DGPUVEC_NVTX' : []
cuda_sources = []
foreach room, names : {
  'common': ['tiling_2d'],
  'runtime': ['block_cache', 'context', 'driver_pool', 'event', 'pool', 'queue', 'status'],
  'transfer': ['host_transform', 'pipeline', 'transfer'],
  'interpreter': ['assemble', 'emit', 'tiling'],
  'codegen': ['call', 'overlaps', 'signature', 'specialiser'],
  'kernels': ['single'],
  '.': ['fused_jobs', 'launch', 'stream'],
}
  foreach name : names
    cuda_sources += files(room / name + '.cpp')
  endforeach
endforeach
foreach room, names : {
  'ptx': ['builder'],
  'codegen': ['background', 'body', 'compiler', 'draws', 'reducer', 'row_team', 'skeletons', 'thread_tile', 'trial'],
  'codegen/traced': ['merges', 'parts', 'recurrence', 'shape', 'tree'],
  'kernels': ['permute'],
  'libraries': ['cublas', 'cufft', 'cusolver', 'cusparse', 'vendor'],
  '.': ['device', 'discover', 'engine', 'operand', 'replay', 'traced_jobs'],
}
  foreach name : names
    cold_sources += files(room / name + '.cpp')
  endforeach
endforeach
cuda_sources += files('runtime/range.cpp') # last, because it may include <windows.h>
# Each object's source and flags, the slowest first.
cuda_recipes = {
  'interpreter_wide': [files('interpreter/interpreter.cu'), [with_ptx, '-DGPUVEC_VARIANT=wide']],
  'interpreter_narrow': [files('interpreter/interpreter.cu'), [with_ptx, '-DGPUVEC_VARIANT=narrow']],
  'interpreter_small': [files('interpreter/interpreter.cu'), [with_ptx]],
  'scan': [files('kernels/scan.cu'), [with_ptx]],
  'run_sums': [files('kernels/run_sums.cu'), [with_ptx]],
  'sort': [files('kernels/sort.cu'), [with_ptx]],
  'sort_rows': [files('kernels/sort_rows.cu'), [with_ptx]],
  'scan_lines': [files('kernels/scan_lines.cu'), [with_ptx]],
  'top_k': [files('kernels/top_k.cu'), [with_ptx]],
  'single_kernels': [files('kernels/single_kernels.cu'), [with_ptx]],
  'scatter': [files('kernels/scatter.cu'), [with_ptx]],
  'reduce': [files('kernels/reduce.cu'), [with_ptx]],
  'groups': [files('kernels/groups.cu'), [with_ptx]],
  'search': [files('kernels/search.cu'), [with_ptx]],
  'batches': [files('kernels/batches.cu'), [with_ptx]],
  'nth': [files('kernels/nth.cu'), [with_ptx]],
  'sets': [files('kernels/sets.cu'), [with_ptx]],
  'transpose': [files('kernels/transpose.cu'), [with_ptx]],
  'permute': [files('kernels/permute.cu'), [with_ptx]],
  'code_probe': [files('kernels/probe.cu'), [with_ptx, '-DGPUVEC_PROBE=code_probe']],
  'machine_code_probe': [files('kernels/probe.cu'), ['-DGPUVEC_PROBE=machine_code_probe']],
}
