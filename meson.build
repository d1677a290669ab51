project('gpuvec', 'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=3'],
)

cpp = meson.get_compiler('cpp')
public_include = include_directories('include')

subdir('backend')

gpuvec_dep = declare_dependency(include_directories: public_include, link_with: gpuvec_lib)
meson.override_dependency('gpuvec', gpuvec_dep)

with_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
if with_tests
  subdir('examples')
  subdir('tests')
endif

summary({
  'CUDA backend': nvcc.found(),
  'GPU architectures': nvcc.found() ? cuda_archs : 'none',
  'CPU threads (OpenMP)': openmp.found(),
  'CPU SIMD levels': simd_levels.keys(),
  'Tests': with_tests and doctest.found(),
}, bool_yn: true, list_sep: ', ')
