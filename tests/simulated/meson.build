# The generated kernels are assembled for the oldest architecture of CUDA 13, and the toolkit's newest.
newest_arch = 0
foreach number : known_archs
  newest_arch = number > newest_arch ? number : newest_arch
endforeach
simulated_ptx = []
foreach arch : [75, newest_arch]
  name = 'parts_@0@'.format(arch)
  simulated_ptx += custom_target(name, input: parts_source, output: name + '.ptx', depfile: name + '.d',
    command: parts_command + '-arch=compute_@0@'.format(arch))
endforeach

simulated_dep = declare_dependency(
  include_directories: public_include,
  link_whole: static_library('simulated', 'jobs.cpp', 'kernels.cpp', 'linker.cpp', 'memory.cpp', 'runtime.cpp', 'streams.cpp',
    custom_target('simulated_parts.cpp', input: simulated_ptx, output: 'parts.cpp', command: pack_parts),
    include_directories: [backend_include, tests_include],
    cpp_args: backend_args + ['-DPTXAS="@0@"'.format(nvcc_folder / 'ptxas'), '-Wno-overlength-strings'],
    dependencies: cuda_headers,
    override_options: tests_optimization,
  ),
  link_with: host_lib,
  dependencies: host_deps,
)

executable('suite', 'failures.cpp', 'generated.cpp', 'layouts.cpp', 'ordering.cpp', 'specialiser.cpp',
  objects: suite_objects,
  include_directories: [backend_include, tests_include],
  dependencies: [simulated_dep, cuda_headers, doctest],
  override_options: tests_optimization,
)
executable('faults', 'faults.cpp', 'heap.cpp',
  objects: [main_object, steps_object],
  include_directories: [backend_include, tests_include],
  dependencies: [simulated_dep, cuda_headers, doctest],
  override_options: tests_optimization,
)
executable('threads', objects: threads_objects, dependencies: simulated_dep, link_language: 'cpp', build_by_default: false)
executable('gpuvec-info', info_source, dependencies: simulated_dep)
executable('exits', '../process/exits.cpp', dependencies: simulated_dep, override_options: tests_optimization)
executable('scenarios', '../process/scenarios.cpp', dependencies: simulated_dep, build_by_default: false)
