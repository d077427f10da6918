/* The loops over objectives and metrics, compiled once for each CPU level like those of loops.h. */
#ifndef GBT_CPU_LOSS_LOOPS_H
#define GBT_CPU_LOSS_LOOPS_H

#include "base/exact_sum.h"
#include "loss/formulas.h"
#include "params/params.h"

/* Each takes at most LOOP_ROWS rows. */
typedef struct loss_loops {
    /* What row_gradient gives. */
    void (*gradients)(const scored_rows *rows, int32_t output, int64_t first, int32_t count,
                      float *g, float *h);
    void (*add_metric)(const scored_rows *rows, metric_id which, int64_t first, int32_t count,
                       exact_sum *sum);
} loss_loops;

extern const loss_loops baseline_loss_loops, avx2_loss_loops, avx512_loss_loops;

const loss_loops *cpu_loss_loops_for(cpu_level level);

#endif
