project('ripples', 'cpp', default_options: ['cpp_std=c++20'])

executable('ripples', 'main.cpp', 'waves.cpp', 'window.cpp',
  dependencies: [dependency('gpuvec'), dependency('qt6', modules: ['Core', 'Gui', 'Widgets', 'Concurrent'])],
  win_subsystem: 'windows',
)
