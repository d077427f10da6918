/* Small trainings on arrays. */
#include "support/fit.h"

#include <stdlib.h>

gbt_arrays draw_dense(int64_t rows, int64_t columns) {
    float *x = calloc((size_t)(rows * columns), sizeof(float));
    float *y = calloc((size_t)rows, sizeof(float));
    uint64_t state = 1;
    for (int64_t i = 0; i < rows * columns; i++)
        x[i] = draw_unit(&state);
    for (int64_t row = 0; row < rows; row++)
        y[row] = x[row * columns] + x[(row + 1) * columns - 1] + draw_unit(&state) / 4;
    return dense(x, y, rows, columns);
}

void free_dense(gbt_arrays arrays) {
    free((void *)arrays.features.values);
    free((void *)arrays.labels);
}

gbt_status try_fit(gbt_arrays arrays, const char *keys, gbt_training training, gbt_model **model) {
    gbt_dataset *data;
    gbt_params *params = params_from(keys, NULL);
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    training.params = params;
    training.data = data;
    gbt_status status = gbt_train(&training, model, NULL);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return status;
}

gbt_model *fit(gbt_arrays arrays, const char *keys) {
    gbt_model *model;
    ASSERT_OK(try_fit(arrays, keys, (gbt_training){0}, &model));
    return model;
}

void assert_refused(gbt_arrays arrays, const char *keys, gbt_status status, const char *part) {
    gbt_model *model;
    ck_assert_msg(try_fit(arrays, keys, (gbt_training){0}, &model) == status, "%s: %s", keys,
                  gbt_last_error());
    ASSERT_CONTAINS(gbt_last_error(), part);
}

gbt_training_summary assert_same_model(gbt_arrays arrays, const char *keys, const char *more,
                                       gbt_training training) {
    char *plain = take_json(fit(arrays, keys));
    gbt_dataset *data;
    gbt_model *model;
    gbt_training_summary summary;
    gbt_params *params = params_from(keys, more);
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    training.params = params;
    training.data = data;
    ASSERT_OK(gbt_train(&training, &model, &summary));
    char *other = take_json(model);
    ck_assert_msg(strcmp(plain, other) == 0, "another model with %s, on %s", more, keys);
    free(plain);
    free(other);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return summary;
}

int64_t mebibytes_needed(void) {
    ASSERT_CONTAINS(gbt_last_error(), " needs ");
    return strtoll(strstr(gbt_last_error(), "needs ") + strlen("needs "), NULL, 10);
}

void assert_predicts(const gbt_model *model, gbt_matrix rows, const float *expected,
                     int64_t count) {
    float *predicted = calloc((size_t)count, sizeof(float));
    ASSERT_OK(gbt_predict(model, NULL, &rows, predicted, count));
    for (int64_t i = 0; i < count; i++)
        ck_assert_msg(fabsf(predicted[i] - expected[i]) <= 2e-4F * fmaxf(1, fabsf(expected[i])),
                      "prediction %d is %g, not %g", (int)i, predicted[i], expected[i]);
    free(predicted);
}

char *take_json(gbt_model *model) {
    int64_t size;
    ASSERT_OK(gbt_model_to_json(model, NULL, 0, &size));
    char *text = calloc((size_t)size + 1, 1);
    ASSERT_OK(gbt_model_to_json(model, text, size, &size));
    gbt_model_free(model);
    return text;
}
