project('tephra', 'cpp',
        version: '0.1.0',
        meson_version: '>=1.1',
        default_options: ['buildtype=release', 'cpp_std=c++20', 'warning_level=2', 'b_ndebug=if-release'])

fs = import('fs')
cpp = meson.get_compiler('cpp')

precisions = []
foreach precision : ['s', 'd', 'c', 'z']
  if precision in get_option('precisions')
    precisions += precision
  endif
endforeach
assert(precisions.length() > 0, 'name at least one precision: -Dprecisions=s,d,c,z')

# ---- What the host needs ----

lapack = dependency('openblas', required: false)
if not lapack.found()
  lapack = declare_dependency(dependencies: [cpp.find_library('lapack'), cpp.find_library('blas')])
endif
openmp = dependency('openmp', required: false, language: 'cpp')
host_dependencies = [lapack, openmp, dependency('threads')]

# ---- The library ----

subdir('runtime/cuda')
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

libtephra = static_library('tephra',
                           runtime_sources, family_sources, generated_headers, backend_sources,
                           cpp_args: [library_args, backend_args],
                           cpp_pch: 'runtime/pch/standard.hpp',
                           cuda_args: nvcc_args,
                           include_directories: includes,
                           dependencies: [host_dependencies, cuda_dependency],
                           link_language: 'cpp',
                           pic: true,
                           install: true)

# For programs in this tree, and for projects that take it as a subproject.
tephra_dep = declare_dependency(link_with: libtephra,
                                compile_args: cuda_cflags,
                                sources: generated_headers,
                                include_directories: includes,
                                dependencies: [host_dependencies, cuda_dependency])
meson.override_dependency('tephra', tephra_dep)

subdir('install')
subdir('examples')

# The tuner shares its problems with the benchmark, and so links the benchmark's peers.
peer_libs = have_cuda ? ['-lcusolver', '-lcusparse'] : []
have_peers = cpp.links('int main() {}', args: [cuda_libs, peer_libs], name: 'the benchmark\'s peers')
tuner = get_option('tuner').require(have_peers, error_message: 'it needs cuSOLVER and cuSPARSE')
have_tuner = tuner.disable_auto_if(meson.is_subproject()).allowed()

if get_option('tests')
  subdir('test')
endif
if get_option('tests') or have_tuner
  subdir('bench')
endif
if have_tuner
  subdir('tune/tuner')
endif

summary({'precisions': precisions, 'cuda': have_cuda ? cuda_architectures : false, 'tuner': have_tuner})
