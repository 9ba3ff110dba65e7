# Finds the toolkit. Sets have_cuda, and what a CUDA build needs.

have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)

# The emulated library takes the first list too, for the C API's sake.
cuda_interop_sources = files('blas.cpp', 'check.cpp', 'constants.cpp', 'context.cpp', 'driver.cpp', 'interop.cpp', 'last_use.cpp')
cuda_sources = files('backend.cpp', 'fault_records.cpp', 'launch.cpp', 'loading.cpp', 'scratch.cpp') + cuda_interop_sources
cuda_architectures = get_option('gpu_arch')
cuda_dependency = declare_dependency()
cuda_includedirs = []
cuda_libdirs = []
cuda_cflags = []
cuda_libs = []
nvcc_args = []
nvcc_options = []

nothing = ['-E', '-x', 'cu', '/dev/null']
host_advice = 'Set CXX to a compiler that nvcc supports, give nvcc its own with -Dcuda_ccbindir, or pass -Dcuda=disabled'

if not have_cuda
  # A toolkit that works must not be left out in silence because of CXX.
  nvcc = find_program('nvcc', required: get_option('cuda'))
  if nvcc.found() and run_command(nvcc, nothing, check: false).returncode() == 0
    error(f'nvcc is there, but does not build a program with this host compiler. @host_advice@')
  endif
  subdir_done()
endif

# nvcc knows its folders and its host compiler, even when it is reached through a link or a wrapper.
nvcc = meson.get_compiler('cuda').cmd_array() + get_option('cuda_args')
is_told = '-ccbin' in ' '.join(nvcc) or '--compiler-bindir' in ' '.join(nvcc)
if is_told
  nvcc_options += 'cuda_ccbindir=' # it may hold CXX
elif get_option('cuda_ccbindir') != ''
  is_told = true
  nvcc += '-ccbin=' + get_option('cuda_ccbindir')
endif
settings = run_command(nvcc, '-dryrun', nothing, check: true).stderr()

# ---- One host compiler: the C++ files' own, unless the user has given nvcc another ----

if not is_told and '\n#$ gcc ' in settings
  # A launcher such as ccache comes before the compiler, and flags come after it.
  host_compiler = '\n'.join(cpp.cmd_array()).split('\n-')[0].split('\n')[-1]
  nvcc_args += '-ccbin=' + find_program(host_compiler).full_path()
  trial = run_command(nvcc, nvcc_args, nothing, check: false)
  if trial.returncode() != 0
    error(f'nvcc does not work with @host_compiler@. @host_advice@\n' + trial.stderr())
  endif
endif

# ---- The toolkit's folders. A distribution's are the compiler's own, and need no flags. ----

reported = {'-I': [], '-L': []}
foreach flag, variable : {'-I': 'INCLUDES', '-L': 'LIBRARIES'}
  foreach rest : settings.split('#$ ')
    line = rest.startswith(variable + '=') ? rest.replace(variable + '=', ' ').replace('"', '') : ''
    foreach word : line.split(' ' + flag)
      folder = word.strip()
      if fs.is_absolute(folder) and fs.is_dir(folder) and fs.name(folder) != 'stubs'
        folder = run_command('realpath', folder, check: true).stdout().strip()
        if folder != '/usr/include' and folder not in reported[flag]
          reported += {flag: reported[flag] + [folder]}
        endif
      endif
    endforeach
  endforeach
endforeach
cuda_includedirs = reported['-I']
cuda_libdirs = reported['-L']

cuda_run_path = []
foreach folder : cuda_includedirs
  cuda_cflags += '-isystem' + folder
endforeach
foreach folder : cuda_libdirs
  cuda_libs += '-L' + folder
  cuda_run_path += '-Wl,-rpath,' + folder
endforeach
cuda_libs += ['-lcublas', '-lcudart']
cuda_dependency = declare_dependency(link_args: cuda_libs + cuda_run_path)
add_project_arguments(cuda_cflags, language: 'cpp')

# Where this toolkit lacks a header, or CPATH names another, host files would take that one's.
cuda_major = meson.get_compiler('cuda').version().split('.')[0]
foreach header, major : {'cuda_runtime_api.h': 'CUDART_VERSION / 1000', 'cublas_v2.h': 'CUBLAS_VER_MAJOR'}
  if not cpp.compiles(f'#include <@header@>\nstatic_assert(@major@ == @cuda_major@, "");', args: cuda_cflags, name: header)
    error(f'The C++ compiler finds no @header@ of CUDA @cuda_major@, which is nvcc\'s release. Complete that toolkit, '
          + 'take any other out of CPATH and CXXFLAGS, or pass -Dcuda=disabled')
  endif
endforeach

configure_file(input: 'same_toolkit.h.in', output: '@BASENAME@',
               configuration: {'major': cuda_major, 'minor': meson.get_compiler('cuda').version().split('.')[1]})
# By the include path: with a folder's name in the command, ccache would serve no other checkout.
nvcc_args += '--pre-include=runtime/cuda/same_toolkit.h'

# ---- Architectures ----

if cuda_architectures.length() == 0
  nvidia_smi = find_program('nvidia-smi', required: false)
  if nvidia_smi.found()
    query = run_command(nvidia_smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    foreach capability : query.returncode() == 0 ? query.stdout().split() : []
      if capability.version_compare('>=7.5') and capability.replace('.', '') not in cuda_architectures
        cuda_architectures += capability.replace('.', '')
      endif
    endforeach
  endif
endif
if cuda_architectures.length() == 0
  cuda_architectures = ['75', '80', '90']
endif

# Machine code for each, and PTX of the newest, which later GPUs compile when they load it.
newest = 0
foreach architecture : cuda_architectures
  assert(architecture.strip('0123456789') == '' and architecture.version_compare('>=75'),
         'gpu_arch takes numbers from 75 up, such as 80,90, not "@0@"'.format(architecture))
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
  newest = architecture.to_int() > newest ? architecture.to_int() : newest
endforeach
nvcc_args += [
  '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest),
  '-std=c++20',
  '-Xfatbin=-compress-all',
]
if get_option('werror') # Meson passes that on for only a few of nvcc's own warnings
  nvcc_args += '-Werror=all-warnings'
endif
