/* A feature's cuts, arranged so that many values can be searched for at once. */
#ifndef GBT_DATA_CODE_TREE_H
#define GBT_DATA_CODE_TREE_H

#include "base/fast_paths.h"
#include "data/bins.h"

/* A complete binary search tree, level after level. */
typedef struct code_tree {
    alignas(64) float pivots[NARROW_CODES]; /* from [1]; NaN after the last cut */
    int32_t levels;
    uint8_t missing; /* the code of NaN */
} code_tree;

/* `cuts` ascend, and are fewer than NARROW_CODES. */
void code_tree_build(code_tree *self, const float *cuts, int32_t count, uint8_t missing);

/* How many cuts are at or below the value. */
static inline uint8_t code_in_tree(const code_tree *self, float value) {
    size_t node = 1;
    for (int32_t level = 0; level < self->levels; level++)
        node += node + (value >= self->pivots[node]);
    return value == value ? (uint8_t)(node - ((size_t)1 << self->levels)) : self->missing;
}

/* Writes that of each value: plainly, or on x86-64 with the processor's vectors. */
typedef void value_coder(const code_tree *self, const float *values, int32_t count, uint8_t *codes);
value_coder code_values, code_values_avx2, code_values_avx512;

static inline value_coder *cpu_coder_for(cpu_level level) {
    level = path_cpu_level(PATH_VECTOR_CODES, level);
#ifdef __x86_64__
    if (level != CPU_BASELINE)
        return level == CPU_AVX512 ? code_values_avx512 : code_values_avx2;
#endif
    return code_values;
}

#endif
