/* What objectives and metrics ask of a table's labels, and the start that is estimated from them.
 */
#ifndef GBT_LOSS_LABELS_H
#define GBT_LOSS_LABELS_H

#include "data/table.h"
#include "loss/formulas.h"

static inline int32_t label_columns_of(const table *data) {
    return max_i32(data->label_columns, 1);
}

/* Whether the objective can train one output for each of several label columns. */
bool takes_several_targets(const objective *task);

/* Fails if the labels' columns don't fit, or at the first label outside the objective's range.
 * `name` names the table in the message. */
gbt_status check_labels(const objective *task, const loss_settings *settings, int32_t outputs,
                        const table *data, const char *name);

/* Fails at the first label for which the metric isn't defined. */
gbt_status check_metric_labels(const metric *asked, const objective *task, bool in_queries,
                               const table *data, const char *name);

/* The class count that labels which are class codes imply; check_labels refuses any others. */
int32_t count_classes(const table *data);

/* Writes [outputs] base scores, as a model stores them. The labels have been checked. */
gbt_status estimate_base_scores(const objective *task, const loss_settings *settings,
                                int32_t outputs, const table *data, int threads,
                                float *base_scores);

/* label_scale.c */

/* The score_entry of each negated label, so the lowest comes first; NULL if memory ran out. The
 * caller frees it. */
uint64_t *sorted_labels(const float *labels, int64_t rows);

/* The loss of one output, for an objective with GRADIENTS_THEN_REFIT. */
gbt_status find_corner(const objective *task, const loss_settings *settings, const table *data,
                       int32_t output, corner *result);

/* For the objectives whose hessians depend on the scale of the labels. */
typedef struct label_scale {
    float small_margin; /* ln of about the lowest positive label of a sizeable group of rows */
    /* At most 1: about the lowest hessian that such a group has once it is predicted well. It
     * multiplies the defaults of lambda and min_child_weight. */
    double hessian;
    /* A leaf with fewer rows may by chance have only large labels, and give their step to small
     * ones in new data. */
    int64_t leaf_rows;
} label_scale;

gbt_status find_label_scale(const objective *task, const loss_settings *settings, const table *data,
                            label_scale *result);

/* Refuses labels that are only a few hundred floats apart. */
gbt_status check_label_spread(const objective *task, const table *data);

#endif
