/* Packed histograms, for nodes with so few rows that no sum of their pairs outgrows 32 bits.
 *
 * Such a node's time goes into its bins rather than its rows. So a numeric feature's bins stay
 * narrow, as running sums, within the feature's place in the pool. A lone rank subtracts and
 * searches them in the task that builds them, while they are in the cache. Several ranks pack if
 * they reduce-scatter, as its candidates tell each how large the nodes are.
 *
 * All packing hangs on load_packs: where that is false, nothing else here or in packed_body.h runs.
 */
#ifndef GBT_CPU_HISTOGRAM_PACKED_H
#define GBT_CPU_HISTOGRAM_PACKED_H

#include "cpu/state.h"

/* A bound on the sums of so many of the rank's rows. */
static inline double packed_load(const cpu_state *self, int64_t rows) {
    const double most = (double)rows * self->excess.most;
    return (double)(rows << NARROW_BITS) + (most < self->excess.sum ? most : self->excess.sum);
}

/* It leaves room for the rounding of loads. */
static inline bool load_packs(double load) {
    return load <= (double)LISTED_ROWS * (1 << NARROW_BITS) && path_is_on(PATH_PACKED_NODES);
}

/* Notes whether the job's nodes get packed histograms, and returns that. */
bool packed_plan_job(cpu_state *self, const histogram_job *job);

/* Whether the feature's bins are packed in a job that packs. Those of a bundle's members aren't,
 * and ranks bundle differently. */
static inline bool is_packable(const cpu_state *self, const binned_feature *feature) {
    enum { LEAST_BINS = 20 }; /* from here, padding and alignment fit in the half that is saved */
    if (feature->cell_bytes != 1 || feature->categorical || feature->bins < LEAST_BINS)
        return false;
    return feature->bins >= MOST_MEMBER_CODES ||
           (self->alone && !(self->bundled.tile_count && self->bundled.is_member[feature->index]));
}

/* Takes and clears the built node's narrow sums of one feature. Counts must come before the sums of
 * plane 0, with which a lone rank searches. */
void packed_take(job_search *work, const binned_feature *feature, int32_t plane,
                 gradient_pair *narrow);

/* Subtracts and searches a feature whose bins have been summed over the ranks. */
void packed_search(job_search *work, const binned_feature *feature);

/* Moves a plane of a feature's bins to a window of the reduce-scatter, or back: a word for each. */
void packed_move(const cpu_state *self, const binned_feature *feature, int32_t slot, int32_t plane,
                 gradient_pair *words, bool outward);

#endif
