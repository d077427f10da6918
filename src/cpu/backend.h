/* The CPU backend. */
#ifndef GBT_CPU_BACKEND_H
#define GBT_CPU_BACKEND_H

#include "tree/backend.h"

extern const backend_ops cpu_backend;

#endif
