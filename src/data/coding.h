/* Turns values into codes with the processor's vectors. */
#ifndef GBT_DATA_CODING_H
#define GBT_DATA_CODING_H

#include "base/fast_paths.h"
#include "data/code_tree.h"

value_coder code_values_avx2, code_values_avx512;

static inline value_coder *cpu_coder_for(cpu_level level) {
    level = path_cpu_level(PATH_VECTOR_CODES, level);
    return level == CPU_AVX512 ? code_values_avx512
           : level == CPU_AVX2 ? code_values_avx2
                               : code_values;
}

#endif
