# With libFuzzer in the build of ./run, and otherwise with a driver that gives it seeded inputs.
with_libfuzzer = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
foreach name, sources : {
  'c_calls': ['arguments.cpp', 'c_calls.cpp', 'call.cpp', 'memory.cpp', 'session.cpp', 'tensors.cpp'],
  'npy_files': ['npy_files.cpp'],
}
  executable(name, sources, with_libfuzzer ? [] : 'seeded.cpp',
    include_directories: [backend_include, tests_include],
    # The fuzzer is to be led by the library's branches, not by those that make arguments.
    cpp_args: with_libfuzzer ? '-fno-sanitize=fuzzer-no-link' : [],
    link_args: with_libfuzzer ? '-fsanitize=fuzzer' : [],
    dependencies: simulated_dep,
    override_options: ['optimization=0', 'unity=on', 'unity_size=20'],
    build_by_default: false,
  )
endforeach
