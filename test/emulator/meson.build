# The library again, with the emulator for its accelerator and its kernels compiled as host C++.

sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
emulated_args = [
  sanitizers,
  '-g1',
  '-DTEPHRA_HAVE_KERNELS',
  '-DTEPHRA_EMULATOR_HEADER="test/emulator/device.hpp"',
]

# Meson picks a compiler by suffix.
as_cpp = generator(find_program('cp'), arguments: ['@INPUT@', '@OUTPUT@'], output: '@PLAINNAME@.cpp')

# The scheduler runs between any two steps of a thread, and sanitizing it costs a quarter of the
# time. It touches a kernel's memory only through these two calls, which the sanitizer intercepts
# unless they are fortified, as they are by default on Ubuntu.
scheduler = static_library('tephra-scheduler', 'grid.cpp', generated_headers,
                           cpp_args: ['-g1', '-fno-builtin-memcpy', '-fno-builtin-memset', '-U_FORTIFY_SOURCE'],
                           include_directories: includes,
                           implicit_include_directories: false,
                           override_options: ['optimization=2'])

# The time goes into kernels, so the drivers are not worth optimising.
drivers = static_library('tephra-emulated-drivers', family_sources, generated_headers,
                         cpp_args: [library_args, emulated_args],
                         cpp_pch: '../../runtime/pch/standard.hpp',
                         include_directories: includes,
                         implicit_include_directories: false,
                         dependencies: host_dependencies,
                         override_options: ['optimization=0'])

kernels = static_library('tephra-emulated-kernels',
                         as_cpp.process(runtime_kernels, family_kernels), generated_headers,
                         cpp_args: [library_args, emulated_args],
                         cpp_pch: '../../runtime/pch/standard.hpp',
                         include_directories: includes,
                         implicit_include_directories: false,
                         dependencies: host_dependencies,
                         override_options: ['optimization=1'])

emulated_library = static_library('tephra-emulated',
                                  'accounts.cpp', 'backend.cpp', 'fiber.cpp', 'streams.cpp',
                                  runtime_sources, generated_headers,
                                  have_cuda ? cuda_interop_sources : [],
                                  cpp_args: [library_args, emulated_args],
                                  cpp_pch: '../../runtime/pch/standard.hpp',
                                  include_directories: includes,
                                  implicit_include_directories: false,
                                  link_whole: [scheduler, drivers, kernels],
                                  dependencies: host_dependencies,
                                  override_options: ['optimization=1'])
emulator_tests = files('faults.cpp')
