/* What the trainer's tests share: seeded rows, and short ways to train and compare. */
#ifndef GBT_TESTS_TRAINER_BENCH_H
#define GBT_TESTS_TRAINER_BENCH_H

#include <stdlib.h>

#include "support/fit.h"

enum { ROWS = 240, COLUMNS = 4, CLASSES = 3, CELLS = ROWS * CLASSES };

/* One plain thread comes first. */
enum { LAYOUTS = 5 };
extern const char *const layouts[LAYOUTS];

/* Column 0 is categorical, a tenth of the cells are missing, and the labels are class codes. */
typedef struct rows {
    float values[ROWS * COLUMNS], labels[ROWS], weights[ROWS];
    gbt_arrays arrays;
    gbt_dataset *data;
} rows;

/* A training set, whose every seventh row has weight zero if `weighted`, and a validation set. */
typedef struct bench {
    rows train, valid;
    gbt_validation held;
} bench;

bench *bench_create(bool weighted);
void bench_free(bench *self);

/* `more` and `model_in` may be NULL. */
gbt_trainer *bench_trainer(const bench *self, const char *keys, const char *more, gbt_watch watch,
                           const gbt_model *model_in);
gbt_model *bench_train(const bench *self, const char *keys, const char *more,
                       const gbt_model *model_in);

gbt_model *model_so_far(const gbt_trainer *trainer);
gbt_model_facts facts_of(const gbt_model *model);

/* Writes the predictions for `data` that these keys ask for; `result` has room for CELLS. */
void predict_with(const gbt_model *model, const char *keys, const gbt_dataset *data, float *result);

/* Frees both. */
void assert_same_models(gbt_model *a, gbt_model *b);
void assert_close(const float *a, const float *b, int count);

#define ASSERT_FAILS(call, status, part)                                                           \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ASSERT_CONTAINS(gbt_last_error(), part);                                                   \
    } while (0)

#endif
