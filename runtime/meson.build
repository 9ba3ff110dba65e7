runtime_sources = files(
  'api/constants.cpp',
  'api/copy.cpp',
  'api/events.cpp',
  'api/indices.cpp',
  'api/layout.cpp',
  'api/library.cpp',
  'api/memory.cpp',
  'api/pointers.cpp',
  'api/queue.cpp',
  'api/threads.cpp',
  'api/xerbla.cpp',
  'core/arguments.cpp',
  'core/arrays.cpp',
  'core/backend.cpp',
  'core/call.cpp',
  'core/devices.cpp',
  'core/environment.cpp',
  'core/error.cpp',
  'core/faults.cpp',
  'core/side_queue.cpp',
  'cpu/backend.cpp',
  'cpu/team.cpp',
  'distributed/device_queues.cpp',
  'tuning/cells.cpp',
  'tuning/csv.cpp',
  'tuning/file.cpp',
  'tuning/log.cpp',
  'tuning/lookup.cpp',
  'tuning/settings.cpp',
)
runtime_kernels = files('core/arrays_kernels.cu')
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
