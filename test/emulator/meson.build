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

# Each precision takes minutes to build and to run here, so a quick twin has the first alone.
first = 'd' in precisions ? 'd' : precisions[0]
other_precisions = []
foreach precision : ['s', 'd', 'c', 'z', 'ds', 'zc']
  other_precisions += precision == first ? [] : [f'_@precision@_', f'_@precision@.']
endforeach
quick = {}
rest = {}
foreach kind, sources : {'drivers': family_sources, 'kernels': family_kernels + suite_kernels, 'suites': routine_suites}
  quick += {kind: []}
  rest += {kind: []}
  foreach source : sources
    is_quick = true
    foreach mark : other_precisions
      is_quick = is_quick and mark not in fs.name(source.full_path())
    endforeach
    if is_quick
      quick += {kind: quick[kind] + [source]}
    else
      rest += {kind: rest[kind] + [source]}
    endif
  endforeach
endforeach

# The time goes into kernels, so the drivers are not worth optimising.
drivers = static_library('tephra-emulated-drivers', family_sources, generated_headers,
                         cpp_args: [library_args, emulated_args],
                         cpp_pch: '../../runtime/pch/standard.hpp',
                         include_directories: includes,
                         implicit_include_directories: false,
                         dependencies: host_dependencies,
                         override_options: ['optimization=0'],
                         build_by_default: false)

quick_kernels = as_cpp.process(runtime_kernels, quick['kernels'])
other_kernels = rest['kernels'].length() > 0 ? as_cpp.process(rest['kernels']) : []
kernels = static_library('tephra-emulated-kernels',
                         quick_kernels, other_kernels, suite_headers, generated_headers,
                         cpp_args: [library_args, emulated_args],
                         cpp_pch: '../../runtime/pch/standard.hpp',
                         include_directories: includes,
                         implicit_include_directories: false,
                         dependencies: host_dependencies,
                         override_options: ['optimization=1'],
                         build_by_default: false)

emulated_runtime = static_library('tephra-emulated',
                                  'accounts.cpp', 'backend.cpp', 'fiber.cpp', 'streams.cpp',
                                  runtime_sources, generated_headers,
                                  have_cuda ? cuda_interop_sources : [],
                                  cpp_args: [library_args, emulated_args],
                                  cpp_pch: '../../runtime/pch/standard.hpp',
                                  include_directories: includes,
                                  implicit_include_directories: false,
                                  link_whole: scheduler,
                                  dependencies: host_dependencies,
                                  override_options: ['optimization=1'])
quick_routines = static_library('tephra-emulated-quick',
                                objects: [drivers.extract_objects(quick['drivers']), kernels.extract_objects(quick_kernels)])

emulator_suite = static_library('tephra-emulator-faults', 'faults.cpp', generated_headers,
                                cpp_args: emulated_args,
                                include_directories: includes,
                                implicit_include_directories: false)
