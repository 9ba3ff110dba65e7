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

# For libmagma.a, a linker script. It cannot hold a compiler's flags, and its SEARCH_DIR would come
# after the system's folders, where another toolkit or BLAS may be. So it names files.
folders = []
needed = []
foreach flag : system_libs
  if flag.startswith('-L')
    folders += flag.substring(2)
  elif flag.startswith('-l')
    stem = 'lib' + flag.substring(2)
    found = []
    foreach folder : folders
      foreach name : flag.startswith('-l:') ? [flag.substring(3)] : [stem + '.so', stem + '.a']
        found += fs.exists(folder / name) ? ['"@0@"'.format(folder / name)] : []
      endforeach
    endforeach
    needed += found.get(0, flag)
  elif fs.is_absolute(flag)
    needed += f'"@flag@"'
  endif
endforeach

# Build systems look for MAGMA in lib/, whatever the platform's own folder is.
is_lib = libdir == 'lib' or fs.is_samepath(prefix / libdir, prefix / 'lib')
foreach folder : is_lib ? [libdir] : [libdir, 'lib']
  to_libdir = folder == libdir ? '.' : ways_up[folder] / libdir
  magma = package + {
    'prefix': folder in ways_up ? '${pcfiledir}/..' / ways_up[folder] : escaped_prefix,
    'archive': to_libdir / 'libtephra.a',
    'other_folders': run_path == '' ? '' : ':' + run_path.replace(' ', '\\ '),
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
