/* Turns values into codes with the processor's vectors. */
#ifndef GBT_CPU_CODING_H
#define GBT_CPU_CODING_H

#include "cpu/backend.h"
#include "data/code_tree.h"

value_coder code_values_avx512;

static inline value_coder *cpu_coder_for(cpu_level level) {
    const bool allowed = level == CPU_AUTO || level == CPU_AVX512;
    return allowed && cpu_best_level() == CPU_AVX512 ? code_values_avx512 : code_values;
}

#endif
