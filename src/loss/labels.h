/* What an objective asks of a table's labels, and the start that they suggest. */
#ifndef GBT_LOSS_LABELS_H
#define GBT_LOSS_LABELS_H

#include "data/table.h"
#include "loss/objective.h"

/* Fails at the first label outside the objective's range. `name` names the table in the message. */
gbt_status check_labels(const objective *task, int32_t outputs, const table *data,
                        const char *name);

/* The class count that labels which are class codes imply; check_labels refuses any others. */
int32_t count_classes(const table *data);

double total_weight(const table *data);

/* Writes [outputs] base scores: the weighted mean label, or the classes' centred log frequencies.
 */
gbt_status estimate_base_scores(const objective *task, int32_t outputs, const table *data,
                                float *base_scores);

#endif
