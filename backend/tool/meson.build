info_source = files('info.cpp')
executable('gpuvec-info', info_source,
  dependencies: gpuvec_dep,
  link_args: self_contained,
  override_options: ['cpp_std=c++20'],
  install: true,
  install_rpath: '$ORIGIN' / relative_dirs['bin_to_lib'],
)
