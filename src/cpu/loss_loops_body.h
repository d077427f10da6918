/* The loops of loss_loops.h in plain C, for the compiler to vectorise. The including file names the
 * table by defining LOSS_LOOPS_TABLE. */
#include "cpu/loops.h"
#include "cpu/loss_loops.h"

static void compute_gradients(const scored_rows *source, int32_t output, int64_t first,
                              int32_t count, float *restrict g, float *restrict h) {
    scored_rows rows = *source;
    /* Unrolled, this gives each objective a loop without a switch in it. */
#pragma GCC unroll 64
    for (int id = 0; id < OBJECTIVE_COUNT; id++) {
        if (source->objective != (objective_id)id)
            continue;
        rows.objective = (objective_id)id;
        for (int32_t i = 0; i < count; i++) {
            gradient row = loss_gradient(&rows, first + i, output);
            g[i] = row.g;
            h[i] = row.h;
        }
    }
    /* Apart, as a vector loop would make masked loads from a NULL `weights`, which are very slow.
     */
    for (int32_t i = 0; rows.weights && i < count; i++) {
        gradient row = weighted((gradient){g[i], h[i]}, rows.weights[first + i]);
        g[i] = row.g;
        h[i] = row.h;
    }
}

static void add_metric(const scored_rows *source, metric_id which, int64_t first, int32_t count,
                       exact_sum *sum) {
    const scored_rows rows = *source;
    double terms[LOOP_ROWS];
    for (int32_t i = 0; i < count; i++)
        terms[i] = metric_term(which, &rows, first + i);
    for (int32_t i = 0; i < count; i++)
        exact_add(sum, terms[i]);
}

const loss_loops LOSS_LOOPS_TABLE = {.gradients = compute_gradients, .add_metric = add_metric};
