/* The predictions that training starts from. */
#ifndef GBT_LOSS_BASE_SCORES_H
#define GBT_LOSS_BASE_SCORES_H

#include "data/table.h"
#include "loss/objective.h"

/* Writes [outputs] base scores, as a model stores them. The labels have been checked. */
gbt_status estimate_base_scores(const objective *task, const loss_settings *settings,
                                int32_t outputs, const table *data, int threads,
                                float *base_scores);

#endif
