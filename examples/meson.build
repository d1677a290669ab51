add_example = executable('add', 'add.cpp', dependencies: gpuvec_dep)
fused_example = executable('fused', 'fused.cpp', dependencies: gpuvec_dep)
