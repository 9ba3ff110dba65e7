bench_sources = files('main.cpp', 'options.cpp', 'report.cpp', 'timing.cpp')

foreach name : run_command(generate, 'find', meson.current_source_dir() / 'templates', check: true).stdout().split()
  template = files('templates' / name)
  bench_sources += custom_target(input: template,
                                 output: run_command(generate, 'plan', template, check: true).stdout().split(),
                                 depfile: name + '.d',
                                 command: expand)
endforeach

executable('tephra-bench', bench_sources, dependencies: [tephra_dep, dependency('dl')],
           link_args: have_cuda ? ['-lcusolver'] : [])
