# The libraries that users link, and the files through which their build systems find them.
library_kind = get_option('default_library')
abi_version = '1'

# The runtime's threads and exit handlers outlive any call, so its code must never be unloaded.
stay_loaded = for_windows ? [] : ['-Wl,-z,nodelete']
# What MinGW builds must not need MinGW's own DLLs, which its users do not have.
self_contained = for_windows and cpp.get_argument_syntax() == 'gcc' ? ['-static'] : []

if library_kind != 'static'
  export_list = meson.current_source_dir() / 'exports.map'
  windows_settings = {'name_prefix': '', 'link_args': self_contained}
  linux_settings = {
    'soversion': abi_version,
    'link_args': stay_loaded + ['-Wl,--version-script=' + export_list],
    'link_depends': export_list,
  }
  shared_lib = shared_library('gpuvec', cuda_kernels,
    link_whole: host_lib,
    dependencies: [host_deps, cuda_runtime],
    install: true,
    kwargs: for_windows ? windows_settings : linux_settings,
  )
  gpuvec_dep = declare_dependency(include_directories: public_include, link_with: shared_lib)
endif

static_cflags = for_windows ? ['-DGPUVEC_STATIC'] : []
static_libs = []
if library_kind != 'shared'
  if for_windows
    static_lib = static_library('gpuvec', cuda_kernels, link_whole: host_lib, dependencies: cuda_runtime, install: true)
  else
    # One object that holds CUDA's runtime and shows only gpuvec_*, so that its users need no
    # toolkit, and a runtime of their own does not meet ours.
    cudart_args = []
    if nvcc.found()
      foreach folder : cuda_library_dirs
        cudart_args += '-L' + folder
      endforeach
      cudart_args += '-lcudart_static'
    endif
    merged = custom_target('merged',
      input: [host_lib, cuda_kernels],
      output: 'merged.o',
      command: [cpp.cmd_array(), '-r', '-nostdlib', '-Wl,--force-group-allocation', '-o', '@OUTPUT@',
                '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive', cudart_args],
    )
    sealed = custom_target('sealed',
      input: merged,
      output: 'gpuvec.o',
      command: [find_program('objcopy'), '--wildcard', '--keep-global-symbol=gpuvec_*', '@INPUT@', '@OUTPUT@'],
    )
    static_lib = static_library('gpuvec', sealed, link_language: 'cpp', install: true)
  endif
  if cpp.get_argument_syntax() == 'msvc'
    static_libs += nvcc.found() ? ['-lcudart_static'] : []
  else
    static_libs += ['-lstdc++', '-lm', '-pthread'] + (for_windows ? [] : ['-ldl', '-lrt']) + stay_loaded
    openmp_library = cpp.get_id() == 'gcc' ? '-lgomp' : '-fopenmp'
    static_libs += openmp.found() ? openmp_library : []
  endif
endif
if library_kind == 'static'
  gpuvec_dep = declare_dependency(
    include_directories: public_include,
    compile_args: static_cflags,
    link_with: static_lib,
    link_args: stay_loaded,
    dependencies: host_deps,
  )
endif

# Every installed path is found from the file that names it, so the whole tree can move.
relative_dirs = {}
foreach name, ends : {
  'lib_to_prefix': [get_option('libdir'), '.'],
  'lib_to_include': [get_option('libdir'), get_option('includedir')],
  'lib_to_bin': [get_option('libdir'), get_option('bindir')],
  'bin_to_lib': [get_option('bindir'), get_option('libdir')],
}
  paths = []
  foreach folder : ends
    parts = []
    foreach part : (get_option('prefix') / folder).split('/')
      parts += part in ['', '.'] ? [] : [part]
    endforeach
    paths += [parts]
  endforeach
  common = 0
  up = []
  foreach part : paths[0]
    if up.length() == 0 and part == paths[1].get(common, '')
      common += 1
    else
      up += '..'
    endif
  endforeach
  down = []
  foreach place : range(common, paths[1].length())
    down += paths[1][place]
  endforeach
  relative_dirs += {name: up + down == [] ? '.' : '/'.join(up + down)}
endforeach

is_static = library_kind == 'static'
installed_lib = is_static ? static_lib : shared_lib
import_library = cpp.get_argument_syntax() == 'msvc' ? 'gpuvec.lib' : 'gpuvec.dll.a'
package_facts = relative_dirs + {
  'version': meson.project_version(),
  'cflags': is_static ? ' '.join(static_cflags) : '',
  'libs': is_static ? ' '.join(static_libs) : '',
  'private_libs': is_static ? '' : ' '.join(static_libs),
  'library_type': is_static ? 'STATIC' : 'SHARED',
  'library_file': (for_windows and not is_static ? relative_dirs['lib_to_bin'] + '/' : '') + fs.name(installed_lib.full_path()),
  'import_file': import_library,
}
foreach file, folder : {
  'gpuvec.pc': 'pkgconfig',
  'gpuvecConfig.cmake': 'cmake/gpuvec',
  'gpuvecConfigVersion.cmake': 'cmake/gpuvec',
}
  configure_file(
    input: file + '.in',
    output: file,
    configuration: package_facts,
    install_dir: get_option('libdir') / folder,
    install_tag: 'devel',
  )
endforeach
