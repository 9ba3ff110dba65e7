native = py.extension_module('_native', native_sources, generated_headers,
                             cpp_args: [nanobind_args, library_args, backend_args,
                                        '-DTEPHRA_VERSION="@0@"'.format(meson.project_version())],
                             cuda_args: nvcc_args,
                             include_directories: includes,
                             link_with: [libtephra, nanobind],
                             link_depends: exported,
                             link_language: 'cpp',
                             dependencies: [native_linking, python_headers, host_dependencies, cuda_dependency],
                             override_options: nvcc_options,
                             install: true,
                             install_tag: 'python-runtime',
                             subdir: 'tephra')

modules = files(
  '__init__.py',
  '_cupy.py',
  '_dispatch.py',
  '_jax.py',
  '_jax_derivatives.py',
  '_jax_ffi.py',
  '_library.py',
  '_lists.py',
  '_native.pyi',
  '_numpy.py',
  '_operations.py',
  '_spectral_derivatives.py',
  '_torch.py',
  '_torch_derivatives.py',
  'linalg.py',
  'py.typed',
  'torch.py',
  'torch_crossovers.csv',
)
py.install_sources(modules, subdir: 'tephra')

subdir('include')

package = [native, packaged_header]
foreach module : modules
  package += fs.copyfile(module)
endforeach
alias_target('python-package', package)
