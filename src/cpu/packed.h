/* Packed histograms, for nodes with so few rows that no sum of their pairs outgrows 32 bits.
 *
 * Such a node's time goes into its bins rather than its rows. So a numeric feature's bins stay
 * narrow, as running sums, and the task that builds them also subtracts and searches them while they
 * are in the cache. They lie within the feature's place in the pool. Only a lone rank packs, since
 * nobody else needs its sums. */
#ifndef GBT_CPU_PACKED_H
#define GBT_CPU_PACKED_H

#include "cpu/state.h"

/* Sets `most_packed_rows` for a new tree. */
void packed_plan_tree(cpu_state *self, pair_excess excess);

/* Notes whether the job's nodes get packed histograms, and returns that. */
bool packed_plan_job(cpu_state *self, const histogram_job *job);

/* Whether the feature's bins are packed in a job that packs. */
static inline bool is_packable(const cpu_state *self, const binned_feature *feature) {
    enum { LEAST_BINS = 20 }; /* from here, padding and alignment fit in the half that is saved */
    return feature->cell_bytes == 1 && !feature->categorical && feature->bins >= LEAST_BINS &&
           !(self->bundled.tile_count && self->bundled.is_member[feature->index]);
}

/* One task's share of a job that packs. */
typedef struct packed_search {
    cpu_state *self;
    histogram_job job;
    const thread_scratch *scratch;
    bool kept; /* the nodes may have children to build */
    split built, derived;
} packed_search;

packed_search packed_begin(cpu_state *self, const histogram_job *job, const thread_scratch *scratch);

/* Takes and clears the built node's narrow sums of one feature. Counts must come before the sums of
 * plane 0, with which it searches. */
void packed_take(packed_search *work, const binned_feature *feature, int32_t plane,
                 gradient_pair *narrow);

void packed_end(packed_search *work);

#endif
