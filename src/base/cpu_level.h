/* The instruction sets that vector loops are compiled for. */
#ifndef GBT_BASE_CPU_LEVEL_H
#define GBT_BASE_CPU_LEVEL_H

typedef enum cpu_level { CPU_AUTO, CPU_BASELINE, CPU_AVX2, CPU_AVX512 } cpu_level;

#if defined(__AVX512BW__)
#define COMPILED_CPU_LEVEL CPU_AVX512
#elif defined(__AVX2__)
#define COMPILED_CPU_LEVEL CPU_AVX2
#else
#define COMPILED_CPU_LEVEL CPU_BASELINE
#endif

/* Tests lower this, before they start a job, to hide the instruction sets above it. */
extern cpu_level cpu_level_limit;

/* The best one that this processor and its operating system support. */
cpu_level cpu_best_level(void);
const char *cpu_level_name(cpu_level level);

#endif
