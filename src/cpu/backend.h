/* The OpenMP backend. */
#ifndef GBT_CPU_BACKEND_H
#define GBT_CPU_BACKEND_H

#include "base/cpu_level.h"
#include "tree/backend.h"

extern const backend_ops cpu_backend;

#endif
