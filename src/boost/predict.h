/* Prediction, on whichever devices the parameters name. */
#ifndef GBT_BOOST_PREDICT_H
#define GBT_BOOST_PREDICT_H

#include "data/rows.h"
#include "params/params.h"
#include "tree/model.h"

/* Writes [rows.count][self->outputs] predictions. The rows may hold infinities. */
gbt_status predict(const model *self, const params *settings, feature_rows rows, float *result);

/* The margins after every round, the best one notwithstanding: where more training starts from. */
gbt_status predict_all_rounds(const model *self, const params *settings, feature_rows rows,
                              float *margins);

#endif
