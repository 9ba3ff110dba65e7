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
  'support/variants.cpp',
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

runtime_library = static_library('suites-runtime', runtime_suites, generated_headers,
                                 cpp_args: '-DTEPHRA_ALL_FAMILIES=@0@'.format(all_families.to_int()),
                                 include_directories: includes,
                                 override_options: ['optimization=1'])
all_suites = [runtime_library]
if routine_suites.length() > 0
  all_suites += static_library('suites-routines', routine_suites, generated_headers,
                               cpp_pch: 'pch/suites.hpp',
                               include_directories: includes,
                               override_options: ['optimization=1'])
endif

# These see only what a user does.
if all_families
  all_suites += static_library('suites-users', 'users/cxx.cpp', 'users/callers.cpp', gathered_headers,
                               override_options: ['optimization=0'])
endif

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

# Every object of the library links, even those that no test calls.
executable('tephra-test-runtime',
           link_whole: [runtime_library, libtephra],
           link_args: test_libs,
           dependencies: [host_dependencies, cuda_dependency])
