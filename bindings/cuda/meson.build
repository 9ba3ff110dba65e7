# tephra.cuh is one file, so that no internal header is on a user's path, and NVRTC needs no other.

# What only the library's own use of the building blocks needs.
left_out = []
foreach header : ['cuComplex.h', 'magma_config.h', 'runtime/cuda/kernels.hpp', 'runtime/device/launch.hpp',
                  'runtime/views.hpp']
  left_out += ['--without', header]
endforeach

kernel_header = custom_target(output: 'tephra.cuh',
                              depfile: 'tephra.cuh.d',
                              command: [generate, 'bundle', '@OUTPUT@', files('tephra.cuh.in', 'scopes.hpp'),
                                        '--search', root, '--search', root / 'runtime/include',
                                        left_out, '--depfile', '@DEPFILE@'],
                              install: true,
                              install_dir: header_folder)
generated_public_headers += kernel_header
public_header_names += 'tephra.cuh'
