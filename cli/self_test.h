/* The doctor's generated cases: trains one through the public API, and keeps all that came out. */
#ifndef GBT_CLI_SELF_TEST_H
#define GBT_CLI_SELF_TEST_H

#include <gbt/gbt.h>

enum { TRIAL_COUNT = 5, TRIAL_ROWS = 3000, TRIAL_CLASSES = 3 };
enum { TRIAL_MAX_SCORES = 64, TRIAL_SHAP_FLOATS = 8192 };

/* Start from zero. */
typedef struct trial {
    const char *name;
    char *model; /* [model_size], for free() */
    int64_t model_size;
    double scores[TRIAL_MAX_SCORES]; /* of all rounds, sets and metrics */
    int score_count;
    float predictions[TRIAL_ROWS * TRIAL_CLASSES];
    float shap[TRIAL_SHAP_FLOATS];
} trial;

/* Runs case `index` on the devices of `params`, whose learning keys it sets. Returns NULL, or the
 * reason why it failed. */
const char *trial_run(int index, gbt_params *params, trial *result);

/* NULL if the two are the same bit for bit, or else what differs. */
const char *trial_difference(const trial *a, const trial *b);

#endif
