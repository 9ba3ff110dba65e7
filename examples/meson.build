if 'd' not in precisions
  subdir_done()
endif

foreach name : ['gaussian_process', 'kalman', 'reaction_diffusion']
  executable(name, name + '.cpp', dependencies: tephra_dep, build_by_default: get_option('tests'))
endforeach

# Compiled by the host's compiler, the demo stays on the CPU.
executable(have_cuda ? 'hires-cpu' : 'hires', 'hires.cpp', dependencies: tephra_dep,
           build_by_default: get_option('tests') and not have_cuda)
if have_cuda
  executable('hires', fs.copyfile('hires.cpp', 'hires.cu'), # Meson picks a compiler by suffix
             cuda_args: [nvcc_args, '--extended-lambda'],
             include_directories: include_directories('..'), # for the header that nvcc_args names
             link_language: 'cpp',
             override_options: nvcc_options,
             dependencies: tephra_dep,
             build_by_default: get_option('tests'))
endif
