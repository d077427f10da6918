/* The loops over objectives and metrics, compiled once for each CPU level like those of loops.h. */
#ifndef GBT_CPU_SIMD_LOSS_LOOPS_H
#define GBT_CPU_SIMD_LOSS_LOOPS_H

#include "base/exact_sum.h"
#include "loss/passes.h"
#include "params/params.h"

typedef struct loss_loops {
    /* What row_gradient gives, for at most LOOP_ROWS rows. */
    void (*gradients)(const scored_rows *rows, int32_t output, int64_t first, int32_t count,
                      float *g, float *h);
    /* Runs the items from `first` to `end`, and adds their terms to `sum`. */
    void (*run_pass)(const loss_pass *pass, int64_t first, int64_t end, exact_sum *sum);
    /* Sorts entries whose low halves ascend by their high halves. */
    void (*sort_query)(uint64_t *entries, uint64_t *spare, int32_t count);
} loss_loops;

extern const loss_loops baseline_loss_loops, avx2_loss_loops, avx512_loss_loops;

const loss_loops *cpu_loss_loops_for(cpu_level level);

#endif
