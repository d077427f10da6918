/* What both backends work out from a job. */
#include "tree/backend.h"

int32_t slots_within(const training_job *job, int64_t budget) {
    int64_t slot_bytes = max_i32(job->layout->total_bins, 1) * (int64_t)sizeof(gradient_sum) *
                         histogram_planes_of(job);
    return (int32_t)max_i64(1, min_i64(job->most_slots, budget / slot_bytes));
}
