project('gpuvec', 'cpp',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.1',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=3'],
)

fs = import('fs')
cpp = meson.get_compiler('cpp')
for_windows = host_machine.system() == 'windows'
if cpp.sizeof('void*') != 8
  error('gpuvec is 64-bit only, as CUDA is: build for x64 or another 64-bit target')
elif not for_windows and host_machine.system() != 'linux'
  error('gpuvec builds for Linux and Windows, not for ' + host_machine.system())
endif

public_include = include_directories('include')
subdir('backend')
meson.override_dependency('gpuvec', gpuvec_dep)

install_subdir('include/gpu', install_dir: get_option('includedir'), install_tag: 'devel')
install_data('backend/package/gpuvec_gdb.py', 'backend/package/gpuvec.natvis',
  install_dir: get_option('datadir') / 'gpuvec', install_tag: 'devel')
install_data('LICENSE', install_dir: get_option('datadir') / 'doc/gpuvec')

with_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
if with_tests
  subdir('examples')
  subdir('tests')
endif

summary({
  'CUDA backend': nvcc.found(),
  'GPU architectures': nvcc.found() ? cuda_archs : 'none',
  'PTX for GPUs from': nvcc.found() ? oldest_ptx : 'none',
  'Profiler ranges (NVTX)': has_nvtx,
  'CPU threads (OpenMP)': openmp.found(),
  'CPU SIMD levels': simd_levels.keys(),
  'CPU vector math': with_libmvec ? 'libmvec, where the system has it' : 'none',
  'Debug backend': debug_backend,
  'Library': get_option('default_library'),
  'Tests': with_tests and doctest.found(),
}, bool_yn: true, list_sep: ', ')
