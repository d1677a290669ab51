backend_include = [public_include, include_directories('.')]

# Every path must give the same bits, so nothing is contracted or reassociated, whatever the
# flags of a parent project. Kernels read one block of scratch as several types in turn.
backend_args = ['-DGPUVEC_BUILDING', '-DGPUVEC_VERSION="@0@"'.format(meson.project_version())]
backend_args += cpp.get_supported_arguments(
  '-fno-fast-math', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fno-strict-aliasing', '/fp:precise')

backend_settings = {
  'include_directories': backend_include,
  'gnu_symbol_visibility': 'inlineshidden',
  'override_options': ['cpp_std=c++20'],
}

subdir('cpu')
subdir('cuda')

# Everything but the discovery of GPUs, which the tests replace with a simulated one.
neutral_lib = static_library('gpuvec_neutral',
  'api/arguments.cpp',
  'api/arrays.cpp',
  'api/barrier.cpp',
  'api/expressions.cpp',
  'api/registry.cpp',
  'api/runtime.cpp',
  'core/apply.cpp',
  'core/array.cpp',
  'core/buffer.cpp',
  'core/constant.cpp',
  'core/convert.cpp',
  'core/equal.cpp',
  'core/error.cpp',
  'core/evaluate.cpp',
  'core/log.cpp',
  'core/node.cpp',
  'core/node_memory.cpp',
  'core/planner.cpp',
  'core/run.cpp',
  'core/set_aside.cpp',
  'core/sources.cpp',
  'core/split.cpp',
  'core/transfer.cpp',
  'core/view.cpp',
  'platform/fork.cpp',
  'platform/host.cpp',
  cpu_sources,
  cuda_planning_sources,
  objects: cpu_kernels,
  cpp_args: backend_args,
  dependencies: [openmp, dependency('threads')],
  # As one translation unit, because a statement crosses many small functions that should inline.
  kwargs: backend_settings + {'override_options': ['cpp_std=c++20', 'unity=on', 'unity_size=100']},
)

export_list = meson.current_source_dir() / 'api/exports.map'
gpuvec_lib = shared_library('gpuvec', cuda_sources,
  link_whole: neutral_lib,
  cpp_args: backend_args + cuda_args,
  dependencies: [openmp, dependency('threads'), cuda_dep],
  # The runtime is never torn down, so the library must never be unloaded.
  link_args: host_machine.system() == 'linux' ? ['-Wl,--version-script=' + export_list, '-Wl,-z,nodelete'] : [],
  link_depends: export_list,
  version: meson.project_version(),
  kwargs: backend_settings,
)
