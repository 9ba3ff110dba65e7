# The Python package. It is whole in this folder's twin in the build tree, for the tests.

py = import('python').find_installation(pure: false)
nanobind_says = run_command(py, '-c', 'import nanobind; print(nanobind.source_dir())', check: false)
assert(nanobind_says.returncode() == 0, 'the Python package needs nanobind: pip install nanobind')
nanobind_root = fs.parent(nanobind_says.stdout().strip())
nanobind_args = ['-isystem' + nanobind_root / 'include', '-isystem' + nanobind_root / 'ext/robin_map/include']
python_headers = py.dependency(include_type: 'system')

nanobind = static_library('nanobind', nanobind_root / 'src/nb_combined.cpp',
                          cpp_args: [nanobind_args, '-fno-strict-aliasing', '-w'],
                          dependencies: python_headers,
                          gnu_symbol_visibility: 'hidden',
                          pic: true)

native_sources = files('native/module.cpp', 'native/request.cpp', 'native/xla.cpp')
foreach plan : plans['bindings/python']
  native_sources += custom_target(output: plan['outputs'], depfile: plan['stem'] + '.d', command: plan['command'])
endforeach

exported = files('native/exports.map')
native_link_args = ['-Wl,--version-script=' + meson.current_source_dir() / 'native/exports.map']
if have_cuda
  native_sources += files('native/actions.cu', 'native/cublas.cpp')
  # With those, the module needs no library of the toolkit's to be imported. NVIDIA's wheels of cuBLAS
  # have one of these folders.
  native_link_args += ['-Wl,--as-needed', '-lcudart_static', '-lrt',
                       '-Wl,-rpath,$ORIGIN/../nvidia/cu' + cuda_major / 'lib:$ORIGIN/../nvidia/cublas/lib']
endif

native_linking = declare_dependency(link_args: native_link_args)

subdir('tephra')
