/* Sweeps blocks of rows through trees, as tree/sweep_plan.h describes. */
#ifndef GBT_CPU_SWEEP_H
#define GBT_CPU_SWEEP_H

#include "params/params.h"
#include "tree/forest.h"
#include "tree/sweep_plan.h"

enum {
    SWEEP_ROWS = 512,
    SWEEP_STRIDE = SWEEP_ROWS + 64, /* of the columns, which spreads them over the cache's sets */
};

/* sweep_body.h is compiled once for each CPU level whose vectors make sweeping pay. */
typedef struct sweep_loops {
    /* Writes the exits of at least `count` rows. */
    void (*find_exits)(const swept_tree *swept, const uint8_t *columns, int32_t count,
                       uint8_t *exits);
    void (*add_leaves)(const swept_tree *swept, const uint8_t *exits, int32_t count,
                       float *margins);
    value_coder *code_values;
    double split_cycles, value_cycles; /* roughly, for each row: of a split, and of a column */
} sweep_loops;

extern const sweep_loops avx2_sweep_loops, avx512_sweep_loops;

/* NULL if the level has none. */
const sweep_loops *cpu_sweep_loops_for(cpu_level level);

/* One thread's rows as bytes. */
typedef struct sweep_block {
    const sweep_loops *loops;
    const forest *forest;
    const sweep_plan *plan;
    uint8_t *columns; /* [plan->column_count][SWEEP_STRIDE] */
    float *floats;    /* [sweep_block_floats] */
} sweep_block;

int64_t sweep_block_floats(const forest *trees, const feature_rows *rows);

/* Takes up to SWEEP_ROWS rows. */
void sweep_block_fill(const sweep_block *self, feature_rows rows);

#endif
