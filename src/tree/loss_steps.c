/* What both backends work out from a loss job. */
#include "tree/loss_steps.h"

void shard_initial_margins(const loss_job *job, const shard *set, float *margins) {
    for (int32_t k = 0; k < job->outputs; k++)
        for (int64_t row = 0; row < set->rows.count; row++)
            margins[k * set->rows.count + row] =
                set->margins ? set->margins[(set->first_row + row) * job->outputs + k]
                             : job->base_margins[k];
}

int64_t most_ranked_rows(const loss_job *job) {
    int64_t rows = 0;
    for (int32_t s = 0; s < job->set_count; s++)
        rows = max_i64(rows, job->sets[s].ranked ? job->sets[s].total_rows : 0);
    return rows;
}
