/* Prediction. */
#ifndef GBT_PREDICT_H
#define GBT_PREDICT_H

#include "gbt/arrays.h"

GBT_BEGIN_C

/* The floats that a row gets, by the key `output`:
 *   value          [outputs], or the class for multi:softmax
 *   margin         [outputs]
 *   class          the likeliest class's code; for a binary objective, 0 or 1 for each output
 *   leaf           [trees]: the node where the row ends
 *   shap           [outputs][features + 1], the bias last
 *   interactions   [outputs][features + 1][features + 1]
 * The rounds from iteration_begin up to iteration_end count, and by default, all up to the best. */
gbt_status gbt_prediction_size(const gbt_model *booster, const gbt_params *options,
                               int64_t *floats_per_row);

/* Each writes that many floats for each row to `result`, which has room for `capacity`. `options`
 * also gives the devices.
 *
 * gbt_predict reads the caller's matrix in place, in any layout and on any device. A dense one has
 * exactly the model's features; a sparse one may have any width. gbt_predict_from starts each row
 * from its [outputs] base margins in place of base_score, as the others do if a dataset has some.
 * gbt_predict_part takes `rows` of a dataset's rows from `first` on, to work through a large output
 * in batches. */
gbt_status gbt_predict(const gbt_model *booster, const gbt_params *options,
                       const gbt_matrix *features, float *result, int64_t capacity);
gbt_status gbt_predict_from(const gbt_model *booster, const gbt_params *options,
                            const gbt_matrix *features, const float *base_margins, float *result,
                            int64_t capacity);
gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity);
gbt_status gbt_predict_part(const gbt_model *booster, const gbt_params *options,
                            const gbt_dataset *dataset, int64_t first, int64_t rows, float *result,
                            int64_t capacity);

/* A model with more features than this has compact SHAP values only. */
enum { GBT_MOST_SHAP_FEATURES = 1000000 };

/* Like gbt_predict_part with output=shap, but writes [rows][outputs][count + 1]: the values of the
 * `count` features that gbt_model_importance lists, and the bias. All others are zero. */
gbt_status gbt_predict_compact_shap(const gbt_model *booster, const gbt_params *options,
                                    const gbt_dataset *dataset, int64_t first, int64_t rows,
                                    float *result, int64_t capacity);

GBT_END_C

#endif
