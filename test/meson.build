# Two programs with the same suites: one on the library, one on its emulated twin.

cpp.has_header('boost/test/included/unit_test.hpp', required: true)
subdir('emulator')

runtime_suites = files(
  'runtime/basics.cpp',
  'runtime/resources.cpp',
  'runtime/tuning.cpp',
  'runtime/tuning_file.cpp',
  'support/allocation_failure.cpp',
  'support/devices.cpp',
  'support/fixture.cpp',
  'support/gpu.cpp',
  'support/main.cpp',
)
test_libs = []
if have_cuda
  runtime_suites += files('runtime/cuda.cpp')
  test_libs += '-lcusparse'
endif

# Suites that have a precision are templates, as the routines are.
routine_suites = family_tests
foreach plan : plans['test']
  routine_suites += custom_target(output: plan['outputs'], depfile: plan['stem'] + '.d', command: plan['command'])
endforeach

suites = {}
foreach name, sources : {'runtime': runtime_suites, 'routines': routine_suites}
  suites += {name: static_library('suites-' + name, sources, generated_headers,
                                  cpp_pch: name == 'routines' ? 'pch/suites.hpp' : [],
                                  include_directories: includes,
                                  override_options: ['optimization=1'])}
endforeach

# These see only what a user does.
user_suites = static_library('suites-users', 'users/cxx.cpp', 'users/callers.cpp', gathered_headers,
                             override_options: ['optimization=0'])
all_suites = [suites['runtime'], suites['routines'], user_suites]

test('cpu',
     executable('tephra-test', link_whole: all_suites, dependencies: internal_dep, link_args: test_libs),
     env: {'TEPHRA_DEVICE': 'cpu', 'TEPHRA_VIRTUAL_DEVICES': '8'}, timeout: 0)

test('emulated',
     executable('tephra-test-emulated', emulator_tests, generated_headers,
                cpp_args: emulated_args,
                include_directories: includes,
                link_whole: all_suites,
                link_with: emulated_library,
                link_args: [sanitizers, test_libs],
                dependencies: [host_dependencies, cuda_dependency]),
     env: {'TEPHRA_DEVICE': 'emulated', 'TEPHRA_VIRTUAL_DEVICES': '8'}, timeout: 0)

# A quick check of a build: every object of the library links, and the runtime works.
executable('tephra-test-runtime',
           link_whole: [suites['runtime'], libtephra],
           link_args: test_libs,
           dependencies: [host_dependencies, cuda_dependency],
           build_by_default: false)
