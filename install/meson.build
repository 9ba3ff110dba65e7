# What other projects get: a Meson dependency, and what `meson install` lays down besides the library
# and the generated headers.

foreach header : public_headers + cxx_headers
  public_header_names += fs.name(header)
endforeach
install_headers(public_headers, cxx_headers, subdir: 'tephra')

# Gathered in one folder, so that no internal header is on a user's path to hide one of theirs.
subdir('include')
tephra_dep = declare_dependency(link_with: libtephra,
                                compile_args: cuda_cflags,
                                sources: gathered_headers,
                                include_directories: include_directories('include'),
                                dependencies: [host_dependencies, cuda_dependency],
                                version: meson.project_version())
meson.override_dependency('tephra', tephra_dep)

# ---- What a program links. The library is static and in C++, so even a C program needs it all. ----

# nvcc and the host compilers must all take these, so there is no -fopenmp, -pthread or -Wl.
system_libs = cuda_libs + blas_libs + openmp_libs + ['-lpthread', '-lstdc++', '-lm', '-ldl']
system_cflags = []
foreach folder : cuda_includedirs
  system_cflags += ['-isystem', folder]
endforeach

# pkg-config and CMake drop a word that they have seen, so one -Xlinker carries the whole run path.
run_path = ':'.join(cuda_libdirs + blas_libdirs)
run_path_flags = run_path == '' ? [] : ['-Xlinker', '-rpath=' + run_path]

# As a .pc file spells them.
words = {}
foreach name, list : {'cflags': system_cflags, 'libs': system_libs, 'static_libs': blas_static_libs, 'run_path': run_path_flags}
  words += {name: '\n'.join(list).replace(' ', '\\ ').replace('\n', ' ')}
endforeach

# ---- Packages. Each finds the prefix from its own place, so that the prefix can be moved. ----

prefix = get_option('prefix')
libdir = get_option('libdir')

# From each folder that gets libraries, the way up to the prefix. One outside it has none.
ways_up = {}
foreach folder : [libdir, 'lib']
  steps = []
  foreach part : folder.split('/')
    steps += part in ['', '.'] ? [] : ['..']
  endforeach
  if not fs.is_absolute(folder) and '..' not in folder
    ways_up += {folder: steps.length() > 0 ? '/'.join(steps) : '.'}
  endif
endforeach

package = words + {
  'version': meson.project_version(),
  'libdir': ('${prefix}' / libdir).replace(' ', '\\ '),
  'includedir': ('${prefix}' / get_option('includedir')).replace(' ', '\\ '),
  'precisions': ' '.join(precisions),
}
is_movable = libdir in ways_up
escaped_prefix = prefix.replace(' ', '\\ ')
configure_file(input: 'tephra.pc.in', output: '@BASENAME@', install_dir: libdir / 'pkgconfig',
               configuration: package + {
                 'prefix': is_movable ? '${pcfiledir}/..' / ways_up[libdir] : escaped_prefix,
               })
cmake_libs = system_libs + (run_path == '' ? [] : ['-Wl,-rpath,' + run_path])
foreach input : ['TephraConfig.cmake.in', 'TephraConfigVersion.cmake.in']
  configure_file(input: input, output: '@BASENAME@', install_dir: libdir / 'cmake/Tephra',
                 configuration: package + {
                   'prefix': is_movable ? '${_tephra_here}/../..' / ways_up[libdir] : prefix,
                   'libdir': '${_tephra_prefix}' / libdir,
                   'includedir': '${_tephra_prefix}' / get_option('includedir'),
                   'cuda_includedirs': ';'.join(cuda_includedirs),
                   'libs': ';'.join(cmake_libs).replace(' ', '\' \''), # CMake hands flags to a shell
                 })
endforeach

if get_option('magma_names')
  subdir('magma')
endif
