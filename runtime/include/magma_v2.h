/* Tephra's C API, under MAGMA's names. Valid C99 and C++. */
#ifndef MAGMA_V2_H
#define MAGMA_V2_H

#ifndef MAGMA_API
#define MAGMA_API 2
#endif

#include "magma_auxiliary.h"
#include "magma_types.h"
#include "tephra_routines.h"

#endif
