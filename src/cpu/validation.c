/* Adds trees to the margins of the data sets, on the CPU. */
#include "cpu/state.h"
#include "predict/walk.h"

typedef struct validating {
    const flat_trees *flat;
    int32_t set;
} validating;

static void add_to_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                       thread_scratch *scratch) {
    (void)scratch;
    const validating *pass = context;
    const scored_rows *rows = &self->base.loss.sets[pass->set];
    input_source from = {.rows = &self->job->loss.sets[pass->set].rows, .first = first};
    walk_block(pass->flat, from, count, (leaf_sink){rows->margins + first, rows->count, false});
}

static gbt_status add_trees(backend *base, const forest *trees, int32_t first_set,
                            int32_t end_set) {
    cpu_state *self = cpu_of(base);
    for (int32_t set = first_set; set < end_set; set++)
        for_row_runs(self, 0, self->base.loss.sets[set].count, add_to_run,
                     &(validating){&trees->flat, set});
    return GBT_OK;
}

const prediction_ops cpu_prediction_ops = {add_trees, predict_on_cpu};
