/* The vector instructions that may be used. */
#ifndef GBT_BASE_CPU_LEVEL_H
#define GBT_BASE_CPU_LEVEL_H

typedef enum cpu_level { CPU_AUTO, CPU_BASELINE, CPU_AVX2, CPU_AVX512 } cpu_level;

/* The highest level that this processor and its operating system support. */
cpu_level cpu_best_level(void);
const char *cpu_level_name(cpu_level level);

#endif
