doctest = dependency('', required: false)
subdir('bench')
