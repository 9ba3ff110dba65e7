# Programs with the same suites: one on the library, and two on its emulated twin.

cpp.has_header('boost/test/included/unit_test.hpp', required: true)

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
suite_kernels = []
suite_headers = [kernel_header]
foreach plan : plans['test']
  foreach output : custom_target(output: plan['outputs'], depfile: plan['stem'] + '.d', command: plan['command']).to_list()
    if output.full_path().endswith('.cu')
      suite_kernels += output
    elif output.full_path().endswith('.hpp')
      suite_headers += output
    else
      routine_suites += output
    endif
  endforeach
endforeach

subdir('emulator')

runtime_library = static_library('suites-runtime', runtime_suites, generated_headers,
                                 cpp_args: '-DTEPHRA_ALL_FAMILIES=@0@'.format(all_families.to_int()),
                                 include_directories: includes,
                                 override_options: ['optimization=1'])
all_suites = [runtime_library]
quick_suites = []
if routine_suites.length() > 0
  all_suites += static_library('suites-routines', routine_suites, suite_headers, generated_headers,
                               cpp_pch: 'pch/suites.hpp',
                               include_directories: includes,
                               override_options: ['optimization=1'])
  foreach source : quick['suites']
    quick_suites += all_suites[-1].extract_objects(source)
  endforeach
endif

# These see only what a user does.
if all_families
  all_suites += static_library('suites-users', 'users/cxx.cpp', 'users/spectral.cpp', 'users/callers.cpp',
                               gathered_headers,
                               override_options: ['optimization=0'])
endif

# With no toolkit, a suite's kernel files keep what runs on the host.
own_kernels = []
if suite_kernels.length() > 0
  own_kernels += static_library('suites-kernels', have_cuda ? suite_kernels : as_cpp.process(suite_kernels),
                                suite_headers, generated_headers,
                                cuda_args: nvcc_args,
                                link_language: 'cpp',
                                include_directories: includes,
                                override_options: nvcc_options + ['optimization=1'])
endif

test('cpu',
     executable('tephra-test', link_whole: [all_suites, own_kernels], dependencies: internal_dep, link_args: test_libs,
                link_language: 'cpp'),
     env: {'TEPHRA_DEVICE': 'cpu', 'TEPHRA_VIRTUAL_DEVICES': '8'}, timeout: 0)

emulated_program = {'link_args': [sanitizers, test_libs], 'dependencies': [host_dependencies, cuda_dependency]}
test('emulated',
     executable('tephra-test-emulated',
                link_whole: [emulator_suite, all_suites],
                link_with: [drivers, kernels, emulated_runtime],
                build_by_default: false,
                kwargs: emulated_program),
     env: {'TEPHRA_DEVICE': 'emulated', 'TEPHRA_VIRTUAL_DEVICES': '8'}, timeout: 0)

executable('tephra-test-emulated-quick',
           objects: quick_suites,
           link_whole: [emulator_suite, runtime_library],
           link_with: [quick_routines, emulated_runtime],
           kwargs: emulated_program)

# Every object of the library links, even those that no test calls.
executable('tephra-test-runtime',
           link_whole: [runtime_library, libtephra],
           link_args: test_libs,
           dependencies: [host_dependencies, cuda_dependency])
