/* Small trainings on arrays written out in a test. */
#ifndef GBT_TESTS_FIT_H
#define GBT_TESTS_FIT_H

#include <math.h>

#include "support/cases.h"

/* One tree that fits what it can exactly. */
#define EXACT "eta=1 lambda=0 min_child_weight=0 base_score=0 num_round=1"

#define LENGTH(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

static inline gbt_arrays dense(const float *x, const float *y, int64_t rows, int64_t columns) {
    return (gbt_arrays){.features = {.rows = rows, .columns = columns, .values = x}, .labels = y};
}

/* Uniform features, and labels that depend on the first and the last. The caller frees them. */
gbt_arrays draw_dense(int64_t rows, int64_t columns);
void free_dense(gbt_arrays arrays);

/* `training` gives all but the data and the parameters. */
gbt_status try_fit(gbt_arrays arrays, const char *keys, gbt_training training, gbt_model **model);
gbt_model *fit(gbt_arrays arrays, const char *keys);

/* Asserts that training is refused with `status` and a message that holds `part`. */
void assert_refused(gbt_arrays arrays, const char *keys, gbt_status status, const char *part);

/* Asserts that `keys` with `more` give the model of `keys` alone. `training` is as for try_fit, and
 * serves the run with `more`, whose summary is returned. The features are borrowed. */
gbt_training_summary assert_same_model(gbt_arrays arrays, const char *keys, const char *more,
                                       gbt_training training);

/* The mebibytes that the latest refusal says are needed. */
int64_t mebibytes_needed(void);

/* Asserts the model's `count` predictions for `rows`. */
void assert_predicts(const gbt_model *model, gbt_matrix rows, const float *expected, int64_t count);

/* The model's file, for free(). Frees the model. */
char *take_json(gbt_model *model);

#endif
