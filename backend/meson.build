backend_include = [public_include, include_directories('.')]

# An application's debug build gets a fast gpuvec, unless it asks otherwise.
is_unoptimised = get_option('optimization') in ['0', 'g']
debug_backend = get_option('debug-backend').disable_auto_if(
  meson.is_subproject() or not (is_unoptimised and get_option('debug'))).allowed()
# Link-time optimisation would mix the code of the SIMD levels.
backend_options = ['cpp_std=c++20', 'b_lto=false']
if debug_backend
  backend_options += ['optimization=0', 'debug=true']
elif meson.is_subproject()
  backend_options += 'optimization=3'
endif
backend_settings = {
  'include_directories': backend_include,
  'gnu_symbol_visibility': 'inlineshidden',
  'override_options': backend_options,
  'pic': true,
}

# Every path must give the same bits, so nothing is contracted or reassociated, whatever the
# flags of a parent project. Kernels read one block of scratch as several types in turn.
backend_args = ['-DGPUVEC_BUILDING', '-DGPUVEC_VERSION="@0@"'.format(meson.project_version())]
if cpp.get_argument_syntax() == 'msvc'
  backend_args += ['/fp:precise', '/Zc:preprocessor', '/bigobj']
else
  backend_args += cpp.get_supported_arguments(
    '-fno-fast-math', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing', '-fno-gnu-unique', '-fno-plt')
  # `rep stos` is slow to start, and a statement clears many small structs.
  backend_args += cpp.get_supported_arguments('-mstringop-strategy=libcall')
endif
# Unoptimised, the host's one unit has more sections than an ordinary object of Windows can hold.
backend_args += for_windows ? ['-DNOMINMAX'] + cpp.get_supported_arguments('-Wa,-mbig-obj') : []
# It must come before every header of ops.
backend_args += for_windows and cpp.get_define('__MINGW32__') != '' ? ['-include', 'platform/mingw_math.hpp'] : []
backend_args += get_option('default_library') == 'static' ? '-DGPUVEC_STATIC' : []

cold_sources = []
subdir('cpu')
subdir('cuda')

backend_args += '-DGPUVEC_OPTIONAL_LIBRARIES="OpenMP (host threads): @0@; NVTX (profiler ranges): @1@"'.format(
  openmp.found().to_string('yes', 'no'), has_nvtx.to_string('yes', 'no'))
host_deps = [openmp, dependency('threads'), cpp.find_library('dl', required: false)]

# Files are compiled together, because a statement crosses many small functions that should inline.
# At -O1, which is for trying changes, small units are quicker to compile again.
unity_size = get_option('optimization') == '1' and not meson.is_subproject() ? '16' : '200'
is_release = not for_windows and not debug_backend and (meson.is_subproject() or get_option('optimization') == '3')

# Lowest first, as in docs/maintainers/architecture.md.
room_sources = []
foreach room, names : {
  'base': ['error', 'log'],
  'types': ['reduction'],
  'ir': ['fault', 'plan'],
  'runtime': ['device', 'engine', 'fault_slots', 'jit_mode', 'ordering', 'pinned', 'recorded', 'timeline'],
  'memory': ['aliases', 'buffer', 'graph_memory', 'index_map', 'late_errors', 'layout', 'memos', 'overlap', 'shape', 'view'],
  'expr': ['apply', 'complex', 'constant', 'convert', 'leaf', 'loop', 'node', 'rearrange', 'sources'],
  'command': ['command', 'deferred', 'graph'],
  'lower': ['loop_steps', 'planner', 'reach', 'split'],
  'exec': ['array', 'copy', 'copy_on_write', 'evaluate', 'host_transform', 'materialise', 'run', 'sharing', 'transfer'],
  'algorithms': ['operands', 'staging'],
  'algorithms/reduce': ['accumulate', 'combiners', 'reduce', 'scheduler', 'statistics'],
  'algorithms/index': ['gather', 'movements', 'random', 'scatter', 'select'],
  'algorithms/order': ['search', 'sort'],
  'algorithms/segmented': ['histogram', 'runs', 'scan'],
  'algorithms/linalg': ['fourier'],
  'api': ['arguments', 'barrier', 'call', 'handles', 'open_loops', 'registry'],
  'api/entry': ['arrays', 'dlpack', 'events', 'expressions', 'host_arrays', 'matrices', 'memory', 'moves', 'order',
    'programs', 'reductions', 'selection', 'streams'],
}
  foreach name : names
    room_sources += room / name + '.cpp'
  endforeach
endforeach

# These run seldom, or beside far longer work, so they are not worth the time of optimising them well.
foreach room, names : {
  'base': ['library'],
  'runtime': ['memory_limit', 'notifier'],
  'memory': ['axes'],
  'expr': ['complex_arithmetic', 'complex_functions'],
  'files': ['npy', 'npy_header', 'replacement'],
  'lower': ['row_steps'],
  'algorithms': ['fields', 'lines', 'records'],
  'algorithms/reduce': ['batch'],
  'algorithms/order': ['partition', 'quantile', 'sort_lines'],
  'algorithms/segmented': ['binning', 'group_statistics', 'groups', 'join', 'key_index'],
  'algorithms/sparse': ['csr', 'products'],
  'algorithms/traced': ['combine', 'comparator', 'function', 'halving', 'linear_scan', 'recur', 'work'],
  'algorithms/linalg': ['batch_decompose', 'batch_solve', 'batches', 'contractions', 'decompose', 'factoring', 'least_squares', 'lu',
    'matching', 'matmul', 'matrix_functions', 'pseudo_inverse', 'rank', 'refine', 'scaling', 'solve', 'svd', 'tiny_eigh', 'tiny_lu',
    'tiny_terms', 'triangular'],
  'algorithms/signal': ['convolve', 'fft_convolve', 'filters', 'resample', 'rolling', 'sample', 'sosfilt', 'spectra', 'stencil',
    'tapers'],
  'api': ['recorded_arrays', 'recorded_draws', 'recorded_expressions', 'recording'],
  'api/entry': ['draws', 'files', 'graphs', 'groups', 'numerics', 'operators', 'rearranging', 'records', 'runtime', 'signal',
    'sparse', 'tables'],
}
  foreach name : names
    cold_sources += room / name + '.cpp'
  endforeach
endforeach

unit_settings = backend_settings + {
  'dependencies': [host_deps, cuda_headers],
  'override_options': backend_options + ['unity=on', 'unity_size=' + unity_size],
}
cpu_sources += 'platform/threads.cpp'
# Last, so that the macros of <windows.h> reach nothing else.
cold_sources += 'platform' / host_machine.system() + '.cpp'

# Ninja starts targets in this order. The first takes longest, and must not be left to compile alone.
rooms = static_library('rooms',
  room_sources,
  for_windows ? [] : 'platform/linux_fork.cpp',
  is_release ? [] : cpu_sources,
  cuda_sources,
  is_release ? [] : cold_sources,
  # GCC stops inlining long before the end of so large a unit, which makes a statement a tenth slower.
  cpp_args: backend_args + (cpp.get_id() == 'gcc' ? ['--param=inline-unit-growth=200'] : []),
  kwargs: unit_settings,
)
units = [rooms.extract_all_objects(recursive: false)]
foreach name, unit : is_release ? {'cpu': [cpu_sources, []], 'cold': [cold_sources, '-O1']} : {}
  units += static_library(name, unit[0], cpp_args: backend_args + unit[1], kwargs: unit_settings).extract_all_objects(recursive: false)
endforeach
foreach level, flags : simd_levels
  units += static_library('kernels_' + level, 'cpu/kernels.cpp',
    cpp_args: backend_args + flags + ['-DGPUVEC_SIMD=' + level],
    dependencies: openmp,
    kwargs: backend_settings,
  ).extract_all_objects(recursive: false)
endforeach
foreach level, width : with_libmvec ? {'avx2': 'Avx2', 'avx512': 'Avx512'} : {}
  units += static_library('vector_calls_' + level, 'cpu/vector_calls.cpp',
    cpp_args: backend_args + simd_levels[level] + ['-DGPUVEC_WIDTH=' + width],
    kwargs: backend_settings,
  ).extract_all_objects(recursive: false)
endforeach

# Everything but the GPU's kernels and CUDA's runtime, which the tests replace with simulated ones.
host_lib = static_library('gpuvec_host', objects: units, dependencies: host_deps, link_language: 'cpp', pic: true)

cuda_kernels = []
object_suffix = for_windows ? '.obj' : '.o'
if nvcc.found()
  subdir('cuda/ptx')
endif
foreach name, source : cuda_recipes
  cuda_kernels += custom_target(name,
    input: source[0],
    output: name + object_suffix,
    depfile: name + '.d',
    command: [nvcc, nvcc_args, nvcc_code_args, source[1], '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

subdir('package')
subdir('tool')
