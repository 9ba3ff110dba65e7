# The library and its headers again, under MAGMA's file names.

foreach name : public_header_names
  install_symlink(name, pointing_to: 'tephra' / name, install_dir: get_option('includedir'))
endforeach

exports = meson.current_source_dir() / 'exports.map'
shared_library('magma',
               link_whole: libtephra,
               link_args: '-Wl,--version-script=' + exports,
               link_depends: exports,
               link_language: 'cpp',
               dependencies: [host_dependencies, cuda_dependency],
               install: true)

# For libmagma.a, a linker script: it cannot hold a compiler's flags.
needed = []
search = []
foreach flag : system_libs
  if flag.startswith('-L')
    search += 'SEARCH_DIR("@0@")'.format(flag.substring(2))
  elif flag.startswith('-l')
    needed += flag
  endif
endforeach
if openmp.found()
  needed += cpp.get_id() == 'gcc' ? '-lgomp' : '-lomp'
endif

# Build systems look for MAGMA in lib/, whatever the platform's own folder is.
is_lib = libdir == 'lib' or fs.is_samepath(prefix / libdir, prefix / 'lib')
foreach folder : is_lib ? [libdir] : [libdir, 'lib']
  to_libdir = folder == libdir ? '.' : ways_up[folder] / libdir
  magma = package + {
    'prefix': folder in ways_up ? '${pcfiledir}/..' / ways_up[folder] : escaped_prefix,
    'archive': to_libdir / 'libtephra.a',
    'search': '\n'.join(search),
    'needed': ' '.join(needed),
  }
  foreach name, place : {'libmagma.a': '.', 'magma.pc': 'pkgconfig', 'magma-runpath.pc': 'pkgconfig'}
    file = configure_file(input: name + '.in', output: f'@folder@-@name@'.replace('/', '-'), configuration: magma)
    install_data(file, rename: name, install_dir: folder / place)
  endforeach
  if folder != libdir
    install_symlink('libmagma.so', pointing_to: to_libdir / 'libmagma.so', install_dir: folder)
  endif
endforeach
