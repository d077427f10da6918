/* What both backends work out from a job. */
#include "tree/backend.h"

void shard_initial_margins(const training_job *job, const shard *set, float *margins) {
    for (int32_t k = 0; k < job->outputs; k++)
        for (int64_t row = 0; row < set->rows.count; row++)
            margins[k * set->rows.count + row] =
                set->margins ? set->margins[(set->first_row + row) * job->outputs + k]
                             : job->base_margins[k];
}

int64_t most_ranked_rows(const training_job *job) {
    int64_t rows = 0;
    for (int32_t s = 0; s < job->set_count; s++)
        rows = max_i64(rows, job->sets[s].ranked ? job->sets[s].total_rows : 0);
    return rows;
}

int32_t slots_within(const training_job *job, int64_t budget) {
    int64_t slot_bytes = max_i32(job->layout->total_bins, 1) * (int64_t)sizeof(gradient_sum);
    return (int32_t)max_i64(1, min_i64(job->most_slots, budget / slot_bytes));
}
