# What `meson install` lays down besides the library and the generated headers.

install_headers(public_headers, subdir: 'tephra')

# The library is static and written in C++, so even a C program needs all of these.
libs = ['-ltephra', cuda_libs, lapack.type_name() == 'pkgconfig' ? [] : ['-llapack', '-lblas']]
libs += [openmp.found() ? '-fopenmp' : [], '-pthread', '-lstdc++', '-lm']

packages = {'tephra': {'version': meson.project_version(), 'subdirs': 'tephra'}}

if get_option('magma_names')
  packages += {'magma': {'version': '2.9.0', 'subdirs': '.'}}
  install_symlink('libmagma.a', pointing_to: 'libtephra.a', install_dir: get_option('libdir'))
  foreach header : public_headers
    installed_header_names += fs.name(header)
  endforeach
  foreach name : installed_header_names
    install_symlink(name, pointing_to: 'tephra' / name, install_dir: get_option('includedir'))
  endforeach
endif

foreach name, package : packages
  import('pkgconfig').generate(name: name,
                               description: 'Batched LU on GPUs and CPUs, with the C API of MAGMA',
                               libraries: ['-L${libdir}', libs],
                               requires: lapack.type_name() == 'pkgconfig' ? lapack.name() : [],
                               extra_cflags: cuda_cflags,
                               kwargs: package)
endforeach
