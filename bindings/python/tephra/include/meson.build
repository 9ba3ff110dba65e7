packaged_header = custom_target(input: kernel_header, output: 'tephra.cuh',
                                command: ['cp', '@INPUT@', '@OUTPUT@'],
                                install: true,
                                install_tag: 'python-runtime',
                                install_dir: py.get_install_dir() / 'tephra/include')
