# Two programs with the same suites: one on the library, one on its emulated twin.

cpp.has_header('boost/test/included/unit_test.hpp', required: true)
subdir('emulator')

suites = files(
  'runtime/basics.cpp',
  'runtime/resources.cpp',
  'runtime/tuning.cpp',
  'support/allocation_failure.cpp',
  'support/fixture.cpp',
  'support/gpu.cpp',
  'support/main.cpp',
)
test_libs = []
if have_cuda
  suites += files('runtime/cuda.cpp')
  test_libs += '-lcusparse'
endif

# Suites that have a precision are templates, as the routines are.
foreach name : run_command(generate, 'find', meson.current_source_dir() / 'templates', check: true).stdout().split()
  template = files('templates' / name)
  outputs = run_command(generate, 'plan', template, check: true).stdout().split()
  if outputs.length() == 0 # its precisions are not built
    continue
  endif
  suites += custom_target(input: template,
                          output: outputs,
                          depfile: name + '.d',
                          command: expand)
endforeach

suites_library = static_library('suites', suites, generated_headers,
                                include_directories: includes,
                                override_options: ['optimization=1'])

test('cpu',
     executable('tephra-test', link_whole: suites_library, dependencies: tephra_dep, link_args: test_libs),
     env: {'TEPHRA_DEVICE': 'cpu'}, timeout: 0)

test('emulated',
     executable('tephra-test-emulated', emulator_tests, generated_headers,
                cpp_args: emulated_args,
                include_directories: includes,
                link_whole: suites_library,
                link_with: emulated_library,
                link_args: [sanitizers, test_libs],
                dependencies: [host_dependencies, cuda_dependency]),
     env: {'TEPHRA_DEVICE': 'emulated'}, timeout: 0)
