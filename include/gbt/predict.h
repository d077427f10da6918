/* Prediction. */
#ifndef GBT_PREDICT_H
#define GBT_PREDICT_H

#include "gbt/arrays.h"

GBT_BEGIN_C

/* Gives the number of floats that are predicted for each row. They depend on the parameter
 * `output`:
 *   value          [outputs], or the class for multi:softmax
 *   margin         [outputs]
 *   class          the likeliest class's code; for a binary objective, 0 or 1 for each output
 *   leaf           [trees]: the node where the row ends
 *   shap           [outputs][features + 1], the bias last
 *   interactions   [outputs][features + 1][features + 1]
 * Prediction uses the rounds from iteration_begin up to, but not including, iteration_end. By
 * default it uses all rounds through the best one, or all rounds if the model has no best one. */
gbt_status gbt_prediction_size(const gbt_model *booster, const gbt_params *options,
                               int64_t *floats_per_row);

/* Each writes gbt_prediction_size floats for each row to `result`, which has room for `capacity`
 * floats. `options` also chooses the devices.
 *
 * gbt_predict reads the caller's matrix where it is, in any layout and on any device. A dense one
 * must have exactly the model's features; a sparse one may have any number of columns.
 * gbt_predict_from starts each row from its `base_margins`, which are [rows][outputs], in place of
 * base_score. The two calls that take a dataset use its base margins, if it has any.
 * gbt_predict_part predicts only `rows` rows, from row `first` on, so that you can work through a
 * large output in batches. */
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

/* For a model with more features than this, only gbt_predict_compact_shap gives SHAP values. */
enum { GBT_MOST_SHAP_FEATURES = 1000000 };

/* Like gbt_predict_part with output=shap, but writes [rows][outputs][count + 1]: the values of the
 * `count` features that gbt_model_importance lists, and the bias. All others are zero. */
gbt_status gbt_predict_compact_shap(const gbt_model *booster, const gbt_params *options,
                                    const gbt_dataset *dataset, int64_t first, int64_t rows,
                                    float *result, int64_t capacity);

GBT_END_C

#endif
