/* The vector instructions that may be used. */
#ifndef GBT_CPU_LEVEL_H
#define GBT_CPU_LEVEL_H

#include "params/params.h"

/* The highest level that this processor and its operating system support. */
cpu_level cpu_best_level(void);
const char *cpu_level_name(cpu_level level);

#endif
