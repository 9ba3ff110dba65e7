foreach name : 'd' in precisions ? ['gaussian_process', 'hires', 'kalman', 'reaction_diffusion'] : []
  executable(name, name + '.cpp', dependencies: tephra_dep, build_by_default: get_option('tests'))
endforeach
