# The folders beside these are projects of their own, which `./dev ship` builds.
foreach name : [
  'add',
  'conjugate_gradient',
  'diagnostics',
  'fused',
  'group_by',
  'host_transform',
  'monte_carlo',
  'word_count',
]
  executable(name, name + '.cpp', dependencies: gpuvec_dep, link_args: self_contained)
endforeach
