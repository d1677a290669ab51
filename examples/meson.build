# The folders beside these are projects of their own, which `./dev ship` builds.
foreach name : ['add', 'diagnostics', 'fused', 'host_transform']
  executable(name, name + '.cpp', dependencies: gpuvec_dep, link_args: self_contained)
endforeach
