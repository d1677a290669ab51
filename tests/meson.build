subdir('bench')

# Debian's doctest has no pkg-config file, so the header is looked for first.
# The argument only makes Meson look again once tests are asked for, instead of trusting its cache.
if cpp.has_header('doctest/doctest.h', args: get_option('tests').enabled() ? ['-DTESTS_ENABLED'] : [])
  doctest = declare_dependency()
else
  doctest = dependency('doctest', required: get_option('tests'), include_type: 'system')
endif
if not doctest.found()
  subdir_done()
endif

threads = dependency('threads')
suite_objects = static_library('suite_objects',
  'suite/c_interface.cpp',
  'suite/errors.cpp',
  'suite/expr.cpp',
  'suite/functions.cpp',
  'suite/large.cpp',
  'suite/operations.cpp',
  'suite/promotion.cpp',
  'suite/random.cpp',
  'suite/vector.cpp',
  'suite/view.cpp',
  'support/dynamic.cpp',
  'support/main.cpp',
  'support/reference.cpp',
  include_directories: public_include,
  # The reference must round each operation, as the library does.
  cpp_args: cpp.get_supported_arguments('-ffp-contract=off'),
  dependencies: doctest,
  override_options: ['optimization=1'],
).extract_all_objects(recursive: false)

executable('suite', objects: suite_objects, dependencies: [gpuvec_dep, threads], link_language: 'cpp')

executable('suite_simulated', 'support/simulated_gpu.cpp',
  objects: suite_objects,
  include_directories: backend_include,
  cpp_args: backend_args,
  link_with: neutral_lib,
  dependencies: [openmp, threads],
  override_options: ['optimization=1'],
)

executable('scenarios', 'process/scenarios.cpp', dependencies: [gpuvec_dep, threads])
if nvcc.found()
  subdir('old_driver')
endif

test('all', find_program('run'), args: meson.project_build_root(), timeout: 1200, verbose: true)
