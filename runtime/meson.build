runtime_sources = files(
  'arguments.cpp',
  'arrays.cpp',
  'backend.cpp',
  'call.cpp',
  'constants.cpp',
  'copy.cpp',
  'cpu/backend.cpp',
  'cpu/team.cpp',
  'csv.cpp',
  'devices.cpp',
  'environment.cpp',
  'error.cpp',
  'events.cpp',
  'faults.cpp',
  'indices.cpp',
  'layout.cpp',
  'library.cpp',
  'memory.cpp',
  'pointers.cpp',
  'queue.cpp',
  'side_queue.cpp',
  'station.cpp',
  'threads.cpp',
  'tuning/cells.cpp',
  'tuning/file.cpp',
  'tuning/log.cpp',
  'tuning/lookup.cpp',
  'tuning/settings.cpp',
  'xerbla.cpp',
)
runtime_kernels = files('arrays_kernels.cu')
no_accelerator_sources = files('cpu/no_accelerator.cpp')

config_template = files('include/magma_config.h.in')
public_headers = files(
  'include/magma.h',
  'include/magma_auxiliary.h',
  'include/magma_operators.h',
  'include/magma_types.h',
  'include/magma_v2.h',
  'include/tephra_scalars.h',
  'include/tephra-support.h',
)
