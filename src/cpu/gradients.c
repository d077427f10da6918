/* Gradients on the CPU. They are computed twice, to count and to round, which is cheaper than
 * writing them to memory in between. */
#include "cpu/state.h"

static void count_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                      thread_scratch *scratch) {
    (void)context;
    float g[LOOP_ROWS], h[LOOP_ROWS];
    self->loss_loops->gradients(self->base.loss.sets, self->output, first, count, g, h);
    self->loops->count_exponents(g, count, scratch->census);
    self->loops->count_exponents(h, count, scratch->census + EXPONENTS);
}

gbt_status cpu_count_exponents(backend *base, int32_t output) {
    cpu_state *self = cpu_of(base);
    self->output = output;
    for_row_runs(self, 0, self->base.loss.sets[0].count, count_run, NULL);
    memset(base->census, 0, CENSUS_WORDS * sizeof(int64_t));
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        for (int i = 0; i < CENSUS_WORDS; i++)
            base->census[i] += own->census[i];
        memset(own->census, 0, sizeof own->census);
    }
    return GBT_OK;
}

static void round_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                      thread_scratch *scratch) {
    (void)context;
    float g[LOOP_ROWS], h[LOOP_ROWS];
    self->loss_loops->gradients(self->base.loss.sets, self->output, first, count, g, h);
    gradient_sum sum =
        self->loops->round_gradients(g, h, count, self->base.tree.state, self->pairs + first);
    scratch->total = sum_plus(scratch->total, sum);
}

gbt_status cpu_start_tree(backend *base) {
    cpu_state *self = cpu_of(base);
    plant_tree(&base->tree, &self->job->rules, base->census);
    for_row_runs(self, 0, self->base.loss.sets[0].count, round_run, NULL);
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        base->tree.nodes->total = sum_plus(base->tree.nodes->total, own->total);
        own->total = (gradient_sum){0, 0};
    }
    cpu_gather_in_root(self);
    return GBT_OK;
}
