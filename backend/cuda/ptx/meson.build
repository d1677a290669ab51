# The parts of generated kernels, for each architecture. The tests have them for two more.
parts_source = files('../codegen/parts.cu')
parts_command = [nvcc, nvcc_args, nvcc_host, '-MD', '-MF', '@DEPFILE@', '-ptx', '@INPUT@', '-o', '@OUTPUT@']
pack_parts = [find_program('pack_parts.py'), '@OUTPUT@', '@INPUT@']

parts_ptx = []
foreach arch : virtual_archs
  name = 'parts_@0@'.format(arch)
  parts_ptx += custom_target(name, input: parts_source, output: name + '.ptx', depfile: name + '.d',
    command: parts_command + '-arch=compute_@0@'.format(arch))
endforeach
cuda_kernels += custom_target('parts',
  input: custom_target('parts.cpp', input: parts_ptx, output: 'parts.cpp', command: pack_parts),
  output: 'parts' + object_suffix,
  command: [nvcc, nvcc_args, nvcc_host, '-c', '@INPUT@', '-o', '@OUTPUT@'],
)
