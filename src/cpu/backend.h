/* The OpenMP backend. */
#ifndef GBT_CPU_BACKEND_H
#define GBT_CPU_BACKEND_H

#include "tree/backend.h"

extern const backend_ops cpu_backend;

/* The highest level that this processor and its operating system support. */
cpu_level cpu_best_level(void);
const char *cpu_level_name(cpu_level level);

#endif
