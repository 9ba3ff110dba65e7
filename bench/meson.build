# The problems that the benchmark and the tuner time, and the benchmark itself.

problem_sources = files('command_line.cpp', 'jobs.cpp', 'timing.cpp', 'values.cpp') + family_benchmarks

foreach plan : plans['bench']
  problem_sources += custom_target(output: plan['outputs'], depfile: plan['stem'] + '.d', command: plan['command'])
endforeach

problems = static_library('problems', problem_sources,
                          dependencies: internal_dep,
                          cpp_pch: '../test/pch/numerics.hpp')
problems_dep = declare_dependency(link_whole: problems,
                                  dependencies: internal_dep,
                                  link_args: peer_libs)

if get_option('tests')
  executable('tephra-bench', 'main.cpp', 'options.cpp', 'report.cpp', dependencies: problems_dep)
endif
