if 'd' in precisions
  executable('hires', 'hires.cpp', dependencies: tephra_dep, build_by_default: get_option('tests'))
endif
