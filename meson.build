project('tephra', 'cpp',
        version: '0.1.0',
        license: 'BSD-3-Clause',
        license_files: 'LICENSE',
        meson_version: '>=1.1',
        # Meson tries nvcc before runtime/cuda can give it a host compiler, and nvcc may refuse the default one.
        default_options: ['buildtype=release', 'cpp_std=c++20', 'warning_level=2', 'b_ndebug=if-release']
                         + run_command('tools/host_compiler.sh', 'cuda_ccbindir', check: true).stdout().split())

fs = import('fs')
cpp = meson.get_compiler('cpp')

precisions = []
foreach precision : ['s', 'd', 'c', 'z']
  if precision in get_option('precisions')
    precisions += precision
  endif
endforeach
assert(precisions.length() > 0, 'name at least one precision: -Dprecisions=s,d,c,z')

all_families = get_option('families').length() == 0
assert(all_families or not get_option('python'), 'the Python package needs every family')

own_template_dirs = []
foreach folder : get_option('template_dirs')
  own_template_dirs += meson.global_source_root() / folder
  assert(fs.is_dir(own_template_dirs[-1]), 'template_dirs: there is no folder ' + own_template_dirs[-1])
endforeach

# ---- What it needs ----

openmp = dependency('openmp', required: false, language: 'cpp')

# Its library by name, for linkers that know no -fopenmp, or take it for another library.
openmp_libs = []
if openmp.found() and cpp.get_id() == 'gcc'
  openmp_libs = ['-lgomp']
elif openmp.found()
  libomp = run_command(cpp.cmd_array(), '-print-file-name=libomp.so', check: true).stdout().strip()
  openmp_libs = (fs.is_absolute(libomp) ? ['-L' + fs.parent(libomp)] : []) + ['-lomp']
endif

subdir('runtime/blas')
host_dependencies = [blas_dependency, openmp, dependency('threads'), dependency('dl')]

subdir('runtime/cuda')

# The tuner shares its problems with the benchmark, and so links the benchmark's peers.
peer_libs = have_cuda ? ['-lcusolver', '-lcusparse'] : []
have_peers = cpp.links('int main() {}', args: [cuda_libs, peer_libs], name: 'the benchmark\'s peers')
foreach folder : cuda_libdirs # the linker may have found those of another toolkit
  if fs.exists(folder / 'libcublas.so')
    have_peers = have_peers and fs.exists(folder / 'libcusolver.so') and fs.exists(folder / 'libcusparse.so')
  endif
endforeach
tuner = get_option('tuner').require(have_peers, error_message: 'it needs cuSOLVER and cuSPARSE')
have_tuner = tuner.disable_auto_if(meson.is_subproject()).allowed()
have_problems = get_option('tests') or have_tuner

# ---- The library ----

foreach folder : own_template_dirs # for plain headers beside those templates
  add_project_arguments('-I' + folder, language: have_cuda ? ['cpp', 'cuda'] : 'cpp')
endforeach

subdir('runtime')
subdir('generated')

includes = include_directories('.', 'runtime/include', 'generated')
library_args = ['-DTEPHRA_PRECISIONS="@0@"'.format(' '.join(precisions))]

if have_cuda
  backend_sources = [cuda_sources, runtime_kernels, get_option('merge_precisions') ? merged_kernels : family_kernels]
  backend_args = ['-DTEPHRA_HAVE_KERNELS']
else
  backend_sources = no_accelerator_sources
  backend_args = []
endif

# With no kernels, the drivers that would launch them must be dropped as unused, which -O0 does not do.
least_optimization = not have_cuda and get_option('optimization') == '0' ? ['optimization=g'] : []

libtephra = static_library('tephra',
                           runtime_sources, family_sources, generated_headers, backend_sources,
                           cpp_args: [library_args, backend_args],
                           cpp_pch: 'runtime/pch/standard.hpp',
                           cuda_args: nvcc_args,
                           include_directories: includes,
                           dependencies: [host_dependencies, cuda_dependency],
                           link_language: 'cpp',
                           override_options: least_optimization + nvcc_options,
                           pic: true,
                           install: true)

# For the tests, the benchmark and the tuner. Users get install/'s tephra_dep.
internal_dep = declare_dependency(link_with: libtephra,
                                  sources: generated_headers,
                                  include_directories: includes,
                                  dependencies: [host_dependencies, cuda_dependency])

subdir('bindings/cuda')
subdir('bindings/cxx')
subdir('install')
if not meson.is_subproject()
  alias_target('headers', gathered_headers)  # for the linter, which compiles nothing
endif
if all_families
  subdir('examples')
endif

if get_option('python')
  subdir('bindings/python')
endif
if get_option('tests')
  subdir('test')
endif
if have_problems
  subdir('bench')
endif
if have_tuner
  subdir('tune/tuner')
endif

summary({'precisions': precisions, 'families': families, 'blas': blas_names, 'cuda': have_cuda ? cuda_architectures : false, 'tuner': have_tuner})
