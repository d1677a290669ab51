# In a folder of its own, which a test puts first on the loader's path.
shared_library('cuda', 'driver.cpp', soversion: '1', override_options: ['b_sanitize=none'])
