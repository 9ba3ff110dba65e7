# A template's headers have an underscore, so with a hyphen these take no template's name.
cxx_headers = files(
  'tephra.hpp',
  'tephra-batch.hpp',
  'tephra-blas.hpp',
  'tephra-call.hpp',
  'tephra-checked.hpp',
  'tephra-into.hpp',
  'tephra-operands.hpp',
  'tephra-resources.hpp',
  'tephra-spectral.hpp',
  'tephra-strided.hpp',
)
