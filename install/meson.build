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

lapack_package = lapack.type_name() == 'pkgconfig' ? lapack.name() : ''
lapack_libs = ['-llapack', '-lblas']
if lapack_package != ''
  pkg_config = find_program('pkg-config', 'pkgconf', required: false, native: true)
  search = {'PKG_CONFIG_PATH': ':'.join(get_option('pkg_config_path'))}
  lapack_libs = ['-l' + lapack_package]
  if pkg_config.found()
    answer = run_command(pkg_config, '--libs', lapack_package, env: search, check: false)
    lapack_libs = answer.returncode() == 0 ? answer.stdout().split() : lapack_libs
  endif
endif
language_libs = (openmp.found() ? ['-fopenmp'] : []) + ['-pthread', '-lstdc++', '-lm', '-ldl']
system_libs = cuda_libs + lapack_libs + language_libs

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

package = {
  'version': meson.project_version(),
  'libdir': ('${prefix}' / libdir).replace(' ', '\\ '),
  'includedir': ('${prefix}' / get_option('includedir')).replace(' ', '\\ '),
  'cflags': ' '.join(cuda_cflags),
  'libs': ' '.join(system_libs),
  'precisions': ' '.join(precisions),
}
is_movable = libdir in ways_up
escaped_prefix = prefix.replace(' ', '\\ ')
configure_file(input: 'tephra.pc.in', output: '@BASENAME@', install_dir: libdir / 'pkgconfig',
               configuration: package + {
                 'prefix': is_movable ? '${pcfiledir}/..' / ways_up[libdir] : escaped_prefix,
                 'requires': lapack_package,
                 'libs': ' '.join(lapack_package != '' ? cuda_libs + language_libs : system_libs),
               })
foreach input : ['TephraConfig.cmake.in', 'TephraConfigVersion.cmake.in']
  configure_file(input: input, output: '@BASENAME@', install_dir: libdir / 'cmake/Tephra',
                 configuration: package + {
                   'prefix': is_movable ? '${_tephra_here}/../..' / ways_up[libdir] : prefix,
                   'libdir': '${_tephra_prefix}' / libdir,
                   'includedir': '${_tephra_prefix}' / get_option('includedir'),
                   'cuda_includedir': cuda_includedir,
                 })
endforeach

if get_option('magma_names')
  subdir('magma')
endif
