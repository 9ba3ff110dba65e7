# The problems that the benchmark and the tuner time, and the benchmark itself.

problem_sources = files('command_line.cpp', 'jobs.cpp', 'timing.cpp', 'values.cpp') + family_benchmarks
problem_kernels = []

foreach plan : plans['bench']
  foreach output : custom_target(output: plan['outputs'], depfile: plan['stem'] + '.d', command: plan['command']).to_list()
    if output.full_path().endswith('.cu')
      problem_kernels += output
    else
      problem_sources += output
    endif
  endforeach
endforeach

problems = static_library('problems', problem_sources, kernel_header, have_cuda ? problem_kernels : [],
                          cuda_args: nvcc_args,
                          override_options: nvcc_options,
                          link_language: 'cpp',
                          dependencies: internal_dep,
                          cpp_pch: '../test/pch/numerics.hpp')
problems_dep = declare_dependency(link_whole: problems,
                                  dependencies: internal_dep,
                                  link_args: peer_libs)

if get_option('tests')
  executable('tephra-bench', 'main.cpp', 'options.cpp', 'report.cpp', dependencies: problems_dep, link_language: 'cpp')
endif

# For the linter, which reads kernels as the emulator compiles them.
if get_option('tests') and problem_kernels.length() > 0
  static_library('problems-emulated', as_cpp.process(problem_kernels),
                 cpp_args: emulated_args, include_directories: includes, build_by_default: false)
endif
