# Finds an nvcc that can build the backend, its host compiler, its files and the architectures.
# If there is none, `nvcc` is not found: an error where CUDA was asked for, and otherwise explained.
cuda_option = get_option('cuda').require(not for_windows or cpp.get_argument_syntax() == 'msvc',
  error_message: 'on Windows nvcc works only with Visual Studio, so a MinGW build has only the CPU backend')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: cuda_option)
if not nvcc.found()
  subdir_done()
endif

# nvcc looks for its toolkit beside the path that ran it. A link to ccache must stay one.
if not for_windows
  real_nvcc = run_command('realpath', nvcc.full_path(), check: true).stdout().strip()
  nvcc = fs.name(real_nvcc) == 'nvcc' and real_nvcc != nvcc.full_path() ? find_program(real_nvcc) : nvcc
endif

nvcc_release = run_command(nvcc, '--version', check: false).stdout()
nvcc_version = nvcc_release.split('release ').get(1, '0').split(',')[0]
nvcc_probe = ['-std=c++20', '-E', files('probe.cu')]
nvcc_host = []
cuda_problem = ''
if nvcc_version.version_compare('<12')
  cuda_problem = 'gpuvec needs nvcc 12 or later, and @0@ is release @1@'.format(nvcc.full_path(), nvcc_version)
else
  # Its own choice of host compiler may be missing, or newer than it supports.
  probed = run_command(nvcc, nvcc_probe, check: false)
  nvcc_host = probed.returncode() == 0 ? [] : ['-ccbin', cpp.cmd_array()[-1]]
  if nvcc_host != [] and run_command(nvcc, nvcc_host, nvcc_probe, check: false).returncode() != 0
    cuda_problem = 'nvcc does not work; NVCC_CCBIN can name a host compiler that it supports:\n' + probed.stderr()
  endif
endif

if cuda_problem == ''
  # nvcc says where its files are, even from behind a script: under targets/ for NVIDIA's installers
  # and conda, in a folder whose name depends on the platform. Debian's are among the system's.
  settings = run_command(nvcc, '--dryrun', nvcc_host, nvcc_probe, check: true).stderr()
  named_include = settings.split('#$ INCLUDES="-I').get(1, '').split('"')[0]
  cuda_files = fs.parent(named_include != '' ? named_include : fs.parent(nvcc.full_path()))
  nvcc_folder = settings.split('#$ _HERE_=').get(1, '').split('\n')[0].strip()

  known_archs = []
  foreach name : run_command(nvcc, '--list-gpu-arch', check: true).stdout().split()
    known_archs += name.split('_')[1].to_int()
  endforeach

  # Machine code serves later minors of its major.
  portable_archs = ['75', '80', '90']
  wanted_archs = get_option('cuda-archs')
  are_archs_given = wanted_archs.length() > 0
  device_query = find_program(nvcc_folder / '__nvcc_device_query', required: false)
  if not are_archs_given and device_query.found()
    present = run_command(device_query, check: false)
    wanted_archs = present.returncode() == 0 ? present.stdout().strip().split(',') : []
  endif

  cuda_archs = []
  foreach arch : wanted_archs in [[], ['']] ? portable_archs : wanted_archs
    if run_command(nvcc, '--dryrun', '-arch=sm_' + arch, nvcc_host, nvcc_probe, check: false).returncode() != 0
      unknown = 'nvcc @0@ does not know GPU architecture @1@'.format(nvcc_version, arch)
      if are_archs_given and cuda_option.enabled()
        error(unknown)
      elif are_archs_given or arch.version_compare('<' + portable_archs[-1])
        warning(unknown + ', so the build leaves it out. Those before 75 need CUDA 12')
        continue
      endif
      warning(unknown + ', so the driver will compile PTX for it. A newer CUDA Toolkit would not need that')
      arch = portable_archs[-1]
    endif
    cuda_archs += arch in cuda_archs ? [] : arch
  endforeach
  if cuda_archs == []
    cuda_problem = 'nvcc @0@ can build for none of the architectures @1@; -Dcuda-archs names others'.format(
      nvcc_version, ', '.join(wanted_archs))
  endif
endif

if cuda_problem != ''
  cuda_option.require(false, error_message: cuda_problem)
  warning('building without the CUDA backend: ' + cuda_problem)
  nvcc = find_program('', required: false)
endif
