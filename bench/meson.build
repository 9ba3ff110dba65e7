bench_sources = files('main.cpp', 'options.cpp', 'report.cpp', 'timing.cpp')

foreach name : run_command(generate, 'find', meson.current_source_dir() / 'templates', check: true).stdout().split()
  template = files('templates' / name)
  outputs = run_command(generate, 'plan', template, check: true).stdout().split()
  if outputs.length() == 0 # its precisions are not built
    continue
  endif
  bench_sources += custom_target(input: template,
                                 output: outputs,
                                 depfile: name + '.d',
                                 command: expand)
endforeach

executable('tephra-bench', bench_sources, dependencies: [tephra_dep, dependency('dl')],
           cpp_pch: '../test/pch/numerics.hpp',
           link_args: have_cuda ? ['-lcusolver', '-lcusparse'] : [])
