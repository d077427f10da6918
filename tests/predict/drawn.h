/* Seeded models and rows for the prediction tests, and a plain walk to compare with. */
#ifndef GBT_TESTS_DRAWN_H
#define GBT_TESTS_DRAWN_H

#include "base/base.h"
#include "boost/devices/devices.h"
#include "support/support.h"

#define ASSERT_DONE(call) ck_assert_msg((call) == GBT_OK, "%s", failure_message())

typedef struct model_shape {
    objective_id objective;
    int32_t features, outputs, parallel_trees, rounds, depth;
    bool chain; /* every split has a leaf, and the splits take the features in turn */
} model_shape;

/* Feature 1 has a few categories, and feature 2 has codes too high for a bit set. Some nodes have
 * no cover, and some trees no split. */
model draw_model(uint64_t seed, model_shape shape);

/* The same rows in both forms, with missing values, infinities and codes that no split lists. */
typedef struct drawn_rows {
    feature_rows dense, sparse;
    float *base_margins; /* [count][outputs] */
    arena memory;
} drawn_rows;

drawn_rows draw_rows(uint64_t seed, int32_t count, model_shape shape);

int32_t plain_child(const tree *source, int32_t node, float value);
int32_t plain_leaf(const tree *source, const feature_rows *rows, int64_t row);

/* `keys` are key=value, separated by spaces. */
params params_of(const char *keys);

gbt_status predict_rows(const model *self, const params *settings, feature_rows rows,
                        const float *base_margins, float *result);

/* For memory_free. `floats`, the count for each row, may be NULL. */
float *predicted(const model *self, const char *keys, feature_rows rows, const float *base_margins,
                 int64_t *floats);

#endif
