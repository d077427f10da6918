/* Rows whose trees fill every level, and the counting of one round on them. */
#include "gpu/tree_cost.h"

#include <stdlib.h>

#include "base/portable.h"
#include "sim/control.h"
#include "support/support.h"

gbt_arrays draw_rows(int64_t rows, int64_t columns) {
    float *values = calloc((size_t)(rows * columns), sizeof(float));
    float *labels = calloc((size_t)rows, sizeof(float));
    uint64_t state = 1;
    for (int64_t row = 0; values && labels && row < rows; row++) {
        float signal = draw_unit(&state) - 0.5F;
        for (int64_t at = row * columns; at < (row + 1) * columns; at++)
            signal += values[at] = draw_unit(&state) - 0.5F;
        labels[row] = signal > 0 ? 1 : 0;
    }
    return (gbt_arrays){.features = {.rows = rows, .columns = columns, .values = values},
                        .labels = labels};
}

void free_rows(gbt_arrays arrays) {
    free((void *)arrays.features.values);
    free((void *)arrays.labels);
    free((void *)arrays.query_sizes);
}

void add_queries(gbt_arrays *arrays, int64_t size) {
    const int64_t rows = arrays->features.rows, count = divide_up(rows, size);
    int64_t *sizes = calloc((size_t)count, sizeof *sizes);
    for (int64_t q = 0; sizes && q < count; q++)
        sizes[q] = min_i64(size, rows - q * size);
    arrays->query_sizes = sizes;
    arrays->query_count = count;
}

void add_categories(gbt_arrays *arrays, int32_t count) {
    static const int32_t first_column = 0;
    const int64_t prime = 1048583; /* above any count, so its multiples visit every code */
    const int64_t rows = arrays->features.rows, columns = arrays->features.columns;
    float *values = (float *)arrays->features.values, *labels = (float *)arrays->labels;
    uint64_t state = 2;
    for (int64_t row = 0; values && labels && row < rows; row++) {
        const int64_t range = row * prime % count;
        float signal = draw_unit(&state) - 0.5F + 2 * (((float)range + 0.5F) / (float)count - 0.5F);
        for (int64_t column = 1; column < columns; column++)
            signal += values[row * columns + column];
        values[row * columns] = (float)(range * prime % count);
        labels[row] = signal > 0 ? 1 : 0;
    }
    arrays->categorical = &first_column;
    arrays->categorical_count = 1;
}

static bool end_round(void *read, int64_t round, const gbt_score *scores, int64_t count) {
    (void)scores, (void)count;
    sim.count = round == 0;
    if (round == 0)
        sim_reset_counts();
    else
        (*(void (**)(void))read)();
    return round == 0;
}

gbt_status count_round(const gbt_arrays *arrays, gbt_params *keys, void (*read)(void)) {
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    /* A round queues the root of the next, so the counted one must not be the last. */
    gbt_status status = gbt_params_set(keys, "num_round", "3");
    if (status == GBT_OK)
        status = gbt_dataset_borrow(arrays, &data);
    const gbt_validation valid = {"valid", data};
    const gbt_training training = {.params = keys,
                                   .data = data,
                                   .valid = &valid,
                                   .valid_count = arrays->query_count > 0,
                                   .on_round = end_round,
                                   .context = &read};
    if (status == GBT_OK)
        status = gbt_train(&training, &model, NULL);
    gbt_model_free(model);
    gbt_dataset_free(data);
    return status;
}
