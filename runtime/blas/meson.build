# Finds the host's BLAS and LAPACK, and checks them. Sets blas_dependency, and for the installed
# packages blas_libs, blas_static_libs and blas_libdirs.

pkg_config = find_program('pkg-config', 'pkgconf', required: false)
pkg_search = {'PKG_CONFIG_PATH': ':'.join(get_option('pkg_config_path'))}

blas_names = get_option('blas')
if blas_names.length() == 0
  has_openblas = pkg_config.found() and run_command(pkg_config, '--exists', 'openblas', env: pkg_search, check: false).returncode() == 0
  blas_names = has_openblas ? ['openblas'] : ['lapack', 'blas']
endif

blas_flags = {}
foreach kind, asked : {'shared': ['--libs'], 'static': ['--static', '--libs']}
  flags = []
  foreach name : blas_names
    if fs.is_absolute(name)
      flags += ['-L' + fs.parent(name), '-l:' + fs.name(name)]
    elif name.startswith('-')
      flags += name
    elif pkg_config.found() and run_command(pkg_config, '--exists', name, env: pkg_search, check: false).returncode() == 0
      answer = run_command(pkg_config, asked, name, env: pkg_search, check: true).stdout()
      foreach word : answer.replace('\\ ', '\a').split() # \a stands for a space within a word
        flags += word.replace('\a', ' ')
      endforeach
    else
      flags += '-l' + name
    endif
  endforeach

  # Users pass these to nvcc too, which knows few of a host compiler's flags.
  plain = []
  foreach flag : flags
    if flag == '-pthread'
      plain += '-lpthread'
    elif flag == '-fopenmp'
      plain += openmp_libs
    elif flag.startswith('-Wl,-rpath,') or flag.startswith('-Wl,-rpath=')
      plain += '-L' + flag.replace('-Wl,-rpath,', '').replace('-Wl,-rpath=', '')
    elif flag not in ['-m64', '-Wl,--as-needed', '-Wl,--no-as-needed']
      plain += flag
    endif
  endforeach
  blas_flags += {kind: plain}
endforeach
blas_libs = blas_flags['shared']

blas_static_libs = []
foreach flag : blas_flags['static']
  blas_static_libs += flag in blas_libs ? [] : [flag]
endforeach

# With a run path, a program loads the library that is checked here, and not another of its name.
blas_libdirs = []
blas_link_args = blas_libs
foreach flag : blas_libs
  if flag.startswith('-L') and flag.substring(2) not in blas_libdirs
    blas_libdirs += flag.substring(2)
    blas_link_args += '-Wl,-rpath,' + flag.substring(2)
  endif
endforeach
blas_dependency = declare_dependency(link_args: blas_link_args)

blas_probe = files('integers.cpp')
blas_shown = 'The BLAS and LAPACK "@0@"'.format(','.join(blas_names))
blas_advice = 'Name both with -Dblas, in builds with 32-bit integers (LP64): see docs/building.md'
if not cpp.links(blas_probe, dependencies: blas_dependency, name: 'BLAS and LAPACK')
  error(f'@blas_shown@ cannot be linked, or lack dscal_ or dgeqrf_. @blas_advice@')
elif meson.can_run_host_binaries()
  widths = cpp.run(blas_probe, dependencies: blas_dependency, name: 'BLAS and LAPACK')
  if widths.returncode() != 0
    error(f'@blas_shown@ link, but do not run. @blas_advice@\n' + widths.stderr())
  elif widths.stdout().split() != ['32', '32']
    error(f'@blas_shown@ take 64-bit integers. @blas_advice@')
  endif
else
  warning(f'@blas_shown@ must take 32-bit integers, which a cross build cannot check')
endif
