# The problems that the benchmark and the tuner time, and the benchmark itself.

problem_sources = files('jobs.cpp', 'timing.cpp', 'values.cpp')

foreach name : run_command(generate, 'find', meson.current_source_dir() / 'templates', check: true).stdout().split()
  template = files('templates' / name)
  outputs = run_command(generate, 'plan', template, check: true).stdout().split()
  if outputs.length() == 0 # its precisions are not built
    continue
  endif
  problem_sources += custom_target(input: template,
                                   output: outputs,
                                   depfile: name + '.d',
                                   command: expand)
endforeach

problems = static_library('problems', problem_sources,
                          dependencies: tephra_dep,
                          cpp_pch: '../test/pch/numerics.hpp')
problems_dep = declare_dependency(link_whole: problems,
                                  dependencies: [tephra_dep, dependency('dl')],
                                  link_args: peer_libs)

if get_option('tests')
  executable('tephra-bench', 'main.cpp', 'options.cpp', 'report.cpp', dependencies: problems_dep)
endif
