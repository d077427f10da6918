/* The bitmask predictor, which takes blocks of rows through trees as plan.h describes. */
#ifndef GBT_PREDICT_BITMASK_BITMASK_H
#define GBT_PREDICT_BITMASK_BITMASK_H

#include "predict/forest.h"

enum {
    BITMASK_ROWS = 512,
    BITMASK_STRIDE = BITMASK_ROWS + 64, /* of runs of bytes; spreads them over the cache's sets */
    RUN_ROWS = 64,                      /* that are turned into columns of floats together */
    RUN_STRIDE = RUN_ROWS + 16,
};

/* A bit for each row of a block. */
typedef struct row_mask {
    alignas(64) uint8_t bits[BITMASK_ROWS / 8];
} row_mask;

/* One thread's rows as masks. */
typedef struct bitmask_block {
    const struct bitmask_loops *loops;
    const forest *forest;
    const bitmask_plan *plan;
    row_mask *masks; /* [plan->mask_count] */
    uint8_t *runs;   /* [plan->run_count][BITMASK_STRIDE] */
    float *floats;   /* for sparse rows that are best made dense; else NULL */
} bitmask_block;

/* bitmask_body.h is compiled once for each instruction set on which bitmasks pay. */
typedef struct bitmask_loops {
    /* Turns `tile` neighbouring values of RUN_ROWS rows into columns, RUN_STRIDE apart. */
    void (*turn)(const float *values, int64_t width, float *columns);
    int32_t tile;
    /* Writes RUN_ROWS bits of each of the column's masks, from row `first` on. */
    void (*compare)(const bitmask_column *column, const float *values, int32_t first,
                    row_mask *masks);
    void (*make_masks)(const bitmask_plan *plan, const uint8_t *runs, row_mask *masks);
    /* Writes the exits of at least `count` of the block's rows. */
    void (*find_exits)(const bitmask_block *block, const bitmask_tree *masked, int32_t count,
                       uint8_t *exits);
    void (*add_leaves)(const bitmask_tree *masked, const uint8_t *exits, int32_t count,
                       float *margins);
    /* As write_row does for each. */
    void (*write_rows)(const scored_rows *rows, output_kind output, float *result);
    value_coder *code_values;
    /* Rough costs in steps of a walk: of a split or a mask for a block, and of one value. */
    double split_cost, value_cost;
} bitmask_loops;

extern const bitmask_loops avx2_bitmask_loops, avx512_bitmask_loops;

/* NULL if the instruction set has none. */
const bitmask_loops *cpu_bitmask_loops_for(cpu_level level);

/* Whether these sparse rows are best made dense, or else taken entry by entry. */
bool bitmask_makes_dense(const forest *trees, const feature_rows *rows);

/* The bytes, in whole cache lines, that a block of such rows needs. Unless `memory` is NULL, it
 * sets the block's last three members to parts of that. */
int64_t bitmask_block_place(bitmask_block *self, const feature_rows *rows, void *memory);

/* Takes up to BITMASK_ROWS rows. */
void bitmask_block_fill(const bitmask_block *self, feature_rows rows);

#endif
