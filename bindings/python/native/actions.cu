// The kernels of actions.hpp, list_actions.hpp and spectral_actions.hpp.

#include "bindings/python/native/list_actions.hpp"
#include "bindings/python/native/spectral_actions.hpp"
#include "magma_config.h"
#include "runtime/device/entrywise.hpp"

using tephra::Striped;
namespace python = tephra::python;

TEPHRA_ENTRYWISE(Striped<python::ImportPivots>);
TEPHRA_ENTRYWISE(Striped<python::CountPivotsFromZero>);
TEPHRA_ENTRYWISE(Striped<python::NoteFailure>);
TEPHRA_ENTRYWISE(Striped<python::Upload>);
TEPHRA_ENTRYWISE(Striped<python::CopyEach<int>>);

#define TEPHRA_ACTIONS_ON(T)                             \
    TEPHRA_ENTRYWISE(Striped<python::Gather<T>>);        \
    TEPHRA_ENTRYWISE(Striped<python::MarkFailure<T>>);   \
    TEPHRA_ENTRYWISE(Striped<python::CheckFactors<T>>);  \
    TEPHRA_ENTRYWISE(Striped<python::Exponentiate<T>>);  \
    TEPHRA_ENTRYWISE(Striped<python::DivideVectors<T>>); \
    TEPHRA_ENTRYWISE(Striped<python::SortByModulus<T>>); \
    TEPHRA_ENTRYWISE(Striped<python::CopyEach<T>>);      \
    TEPHRA_ENTRYWISE(Striped<python::CountRank<T>>);     \
    TEPHRA_ENTRYWISE(Striped<python::CheckEach<T>>);     \
    TEPHRA_ENTRYWISE(Striped<python::MultiplyEachDiagonal<T>>)

#ifdef TEPHRA_HAVE_S
TEPHRA_ACTIONS_ON(tephra::s::Scalar);
#endif
#ifdef TEPHRA_HAVE_D
TEPHRA_ACTIONS_ON(tephra::d::Scalar);
#endif
#ifdef TEPHRA_HAVE_C
TEPHRA_ACTIONS_ON(tephra::c::Scalar);
#endif
#ifdef TEPHRA_HAVE_Z
TEPHRA_ACTIONS_ON(tephra::z::Scalar);
#endif
