project('averager', 'cpp', default_options: ['cpp_std=c++14'])

averager = shared_library('averager', 'averager.cpp',
  dependencies: dependency('gpuvec'),
  cpp_args: '-DAVERAGER_BUILDING',
  gnu_symbol_visibility: 'inlineshidden',
  override_options: ['cpp_std=c++20'],
)

executable('app', 'main.cpp', link_with: averager)
