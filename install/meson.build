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
                                dependencies: [host_dependencies, cuda_dependency],
                                version: meson.project_version())
meson.override_dependency('tephra', tephra_dep)

# ---- What a program links. The library is static and in C++, so even a C program needs it all. ----

lapack_libs = ['-llapack', '-lblas']
if lapack.type_name() == 'pkgconfig'
  lapack_libs = ['-L' + lapack.get_variable('libdir'), '-l' + lapack.name()]
endif
system_libs = cuda_libs + lapack_libs + (openmp.found() ? ['-fopenmp'] : [])
system_libs += ['-pthread', '-lstdc++', '-lm', '-ldl']

# ---- Packages. Each finds the prefix from its own place, so that the prefix can be moved. ----

prefix = get_option('prefix')
libdir = get_option('libdir')

# From each folder that gets libraries, the way up to the prefix. An absolute one has none.
ways_up = {}
foreach folder : [libdir, 'lib']
  steps = []
  foreach _ : folder.strip('/').split('/')
    steps += '..'
  endforeach
  ways_up += fs.is_absolute(folder) ? {} : {folder: '/'.join(steps)}
endforeach

package = {
  'version': meson.project_version(),
  'libdir': '${prefix}' / libdir,
  'includedir': '${prefix}' / get_option('includedir'),
  'cflags': ' '.join(cuda_cflags),
  'libs': ' '.join(system_libs),
  'precisions': ' '.join(precisions),
}
is_movable = libdir in ways_up
configure_file(input: 'tephra.pc.in', output: '@BASENAME@', install_dir: libdir / 'pkgconfig',
               configuration: package + {'prefix': is_movable ? '${pcfiledir}/..' / ways_up[libdir] : prefix})
foreach input : ['TephraConfig.cmake.in', 'TephraConfigVersion.cmake.in']
  configure_file(input: input, output: '@BASENAME@', install_dir: libdir / 'cmake/Tephra',
                 configuration: package + {
                   'prefix': is_movable ? '${CMAKE_CURRENT_LIST_DIR}/../..' / ways_up[libdir] : prefix,
                   'libdir': '${_tephra_prefix}' / libdir,
                   'includedir': '${_tephra_prefix}' / get_option('includedir'),
                   'cuda_includedir': cuda_includedir,
                 })
endforeach

if get_option('magma_names')
  subdir('magma')
endif
