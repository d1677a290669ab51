shared_module('profiler', 'profiler.cpp', dependencies: cuda_headers, override_options: ['b_sanitize=none'])
