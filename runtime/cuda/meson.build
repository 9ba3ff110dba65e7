# Finds the toolkit. Sets have_cuda, and what a CUDA build needs.

have_cuda = add_languages('cuda', required: get_option('cuda'), native: false)

cuda_interop_sources = files('interop.cpp')
cuda_sources = files('backend.cpp', 'check.cpp', 'loading.cpp') + cuda_interop_sources
cuda_architectures = get_option('gpu_arch')
cuda_dependency = declare_dependency()
cuda_includedir = ''
cuda_cflags = []
cuda_libs = []
nvcc_args = []

if not have_cuda
  subdir_done()
endif

# nvcc knows where its toolkit is, even when it is reached through a link or a wrapper.
settings = run_command(meson.get_compiler('cuda').cmd_array(), '-dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
cuda_root = fs.parent(settings.split('#$ _HERE_=')[1].split('\n')[0])
foreach folder : ['lib', 'lib64']
  if fs.exists(cuda_root / folder / 'libcudart.so')
    cuda_includedir = cuda_root / 'include'
    cuda_cflags = ['-isystem' + cuda_includedir]
    cuda_libs = ['-L' + cuda_root / folder, '-Wl,-rpath,' + cuda_root / folder]
  endif
endforeach
cuda_libs += ['-lcublas', '-lcudart']  # with no folder found, a distribution has installed them
cuda_dependency = declare_dependency(link_args: cuda_libs)
add_project_arguments(cuda_cflags, language: 'cpp')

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
