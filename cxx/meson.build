cxx_headers = files(
  'tephra.hpp',
  'tephra_batch.hpp',
  'tephra_call.hpp',
  'tephra_resources.hpp',
  'tephra_strided.hpp',
)
