/* The functions of magma_v2.h, for programs that include MAGMA by its older name. */
#ifndef MAGMA_H
#define MAGMA_H

#ifndef MAGMA_API
#define MAGMA_API 1
#endif

#include "magma_v2.h"

#endif
