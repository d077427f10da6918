/* Seeded training cases with awkward data and parameters, run through the public API. */
#ifndef GBT_TESTS_CASES_H
#define GBT_TESTS_CASES_H

#include "gbt/gbt.h"
#include "support/support.h"

#define ASSERT_OK(call) ck_assert_msg((call) == GBT_OK, "%s", gbt_last_error())

#define PICK(state, choices) (choices)[draw_below(state, sizeof(choices) / sizeof((choices)[0]))]

enum { KEYS_SIZE = 1024, MOST_SCORES = 4096, MOST_COLUMNS = 80 };

/* Generated rows, and the arrays behind them. */
typedef struct sample {
    gbt_arrays arrays;
    gbt_dataset *data;
    float *values, *labels, *weights, *margins;
    int64_t *row_start, *query_sizes;
    int32_t *index;
    int32_t categorical[MOST_COLUMNS];
} sample;

typedef struct training_case {
    sample train, valid;
    char keys[KEYS_SIZE]; /* key=value, separated by spaces */
} training_case;

/* Draws a case with up to `most_rows` training rows, or exactly that many if `exactly`. */
void case_draw(training_case *self, uint64_t seed, int32_t most_rows, int exactly);
/* Likewise, with any objective, booster and prediction output; the objectives take turns by seed.
 */
void case_draw_any(training_case *self, uint64_t seed, int32_t most_rows);
void case_free(training_case *self);

/* Parameters from words like those of `keys`; later words win. `more` may be NULL. */
gbt_params *params_from(const char *keys, const char *more);

/* Everything that a user can see of a run. */
typedef struct outcome {
    char *model;
    int64_t model_size;
    double scores[MOST_SCORES];
    int64_t score_count;
    float *predictions; /* of the validation rows */
    int64_t prediction_count;
} outcome;

/* Trains and predicts with `more` keys added. Free `result` whether or not it succeeds. */
gbt_status case_run(const training_case *self, const char *more, outcome *result);
void outcome_free(outcome *self);

/* `change` says how the runs differ, for the message. */
void assert_same_outcome(const training_case *self, const outcome *plain, const outcome *other,
                         const char *change);

/* Asserts that each layout, given as more keys, has the outcome of one plain CPU thread. */
void assert_same_outcomes(const training_case *self, const char *const *layouts, size_t count);

#endif
