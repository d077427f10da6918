/* The members that each effort blends, and their settings. */
#include "boost/automatic/automatic.h"

/* The columns of a member are eta, max_depth, subsample, colsample_bynode, max_bin and
 * most_categories. Deep trees on most features and shallow ones on few make unlike errors. */
static const recipe recipes[] = {
    [EFFORT_FAST] = {.members = {{0.1, 6, 0.8, 0.4, 256, 16}},
                     .member_count = 1,
                     .folds = 3,
                     .scored_rows = 8000,
                     .refits = 1,
                     .most_rounds = 1000,
                     .tolerance = 0.002},
    [EFFORT_NORMAL] = {.members = {{0.08, 8, 0.7, 0.7, 256, 32}, {0.08, 4, 0.8, 0.25, 256, 16}},
                       .member_count = 2,
                       .folds = 4,
                       .scored_rows = 20000,
                       .refits = 1,
                       .most_rounds = 2000,
                       .tolerance = 0.001},
    [EFFORT_BEST] = {.members = {{0.04, 8, 0.7, 0.7, 256, 32},
                                 {0.06, 4, 0.8, 0.25, 256, 16},
                                 {0.05, 6, 0.6, 0.35, 48, 8}},
                     .member_count = 3,
                     .folds = 5,
                     .scored_rows = 50000,
                     .refits = 3,
                     .most_rounds = 4000,
                     .tolerance = 0.0003},
};

const recipe *recipe_for(const params *settings) {
    return &recipes[settings->effort];
}

/* More rows bear longer steps, and would otherwise take ever more rounds. The hessians of softmax
 * and of ranking pairs are doubled, which halves their steps. */
static double eta_for(const member *self, const model *start, int64_t rows) {
    const label_kind labels = start->objective->labels;
    const double doubled = labels == LABELS_CLASSES || labels == LABELS_RELEVANCE ? 2 : 1;
    const double eta = self->eta * portable_exp_double(0.2 * portable_log((double)rows / 1e4));
    return round(1000 * doubled * fmin(fmax(eta, 0.01), 0.3)) / 1000;
}

/* Fields are assigned, and not set, so that the defaults' scaling to weights and labels applies. */
params member_settings(const member *self, const params *given, const model *start, int64_t rows) {
    params own = *given;
#define UNLESS_SET(key, value) own.key = params_is_set(given, #key) ? given->key : (value)
    UNLESS_SET(eta, eta_for(self, start, rows));
    UNLESS_SET(subsample, self->subsample);
    UNLESS_SET(colsample_bynode, self->colsample_bynode);
    UNLESS_SET(min_child_weight, 0.1);
    UNLESS_SET(max_bin, min_i32(self->max_bin, given->max_bin));
    if (given->max_leaves == 0)
        UNLESS_SET(max_depth, self->max_depth);
#undef UNLESS_SET
    return own;
}
