/* Seeded rows, and short ways to train and compare. */
#include "trainer/bench.h"

const char *const layouts[LAYOUTS] = {"nthread=1", "workers=3", "device=cuda", "device=cuda:0,2,3",
                                      "device=cuda workers=2"};

static void draw_rows(rows *self, uint64_t seed, bool weighted) {
    static const int32_t categorical[] = {0};
    for (size_t row = 0; row < ROWS; row++) {
        float *x = self->values + row * COLUMNS;
        x[0] = (float)draw_below(&seed, 9);
        for (int column = 1; column < COLUMNS; column++)
            x[column] = draw_unit(&seed);
        self->labels[row] = floorf((float)((int)x[0] % 2) + x[1] + draw_unit(&seed));
        for (int column = 0; column < COLUMNS; column++)
            x[column] = draw_below(&seed, 10) ? x[column] : NAN;
        self->weights[row] = row % 7 ? (float)(1 + row % 2) : 0;
    }
    self->arrays = dense(self->values, self->labels, ROWS, COLUMNS);
    self->arrays.weights = weighted ? self->weights : NULL;
    self->arrays.categorical = categorical;
    self->arrays.categorical_count = 1;
    ASSERT_OK(gbt_dataset_create(&self->arrays, &self->data));
}

bench *bench_create(bool weighted) {
    bench *self = calloc(1, sizeof *self);
    ck_assert_ptr_nonnull(self);
    draw_rows(&self->train, 1, weighted);
    draw_rows(&self->valid, 2, false);
    self->held = (gbt_validation){"held", self->valid.data};
    return self;
}

void bench_free(bench *self) {
    gbt_dataset_free(self->train.data);
    gbt_dataset_free(self->valid.data);
    free(self);
}

static gbt_training describe(const bench *self, const gbt_params *params,
                             const gbt_model *model_in) {
    return (gbt_training){.params = params,
                          .data = self->train.data,
                          .valid = &self->held,
                          .valid_count = 1,
                          .model_in = model_in};
}

gbt_trainer *bench_trainer(const bench *self, const char *keys, const char *more, gbt_watch watch,
                           const gbt_model *model_in) {
    gbt_params *params = params_from(keys, more);
    const gbt_training training = describe(self, params, model_in);
    gbt_trainer *trainer;
    ASSERT_OK(gbt_trainer_create(&training, watch, &trainer));
    gbt_params_free(params);
    return trainer;
}

gbt_model *bench_train(const bench *self, const char *keys, const char *more,
                       const gbt_model *model_in) {
    gbt_params *params = params_from(keys, more);
    const gbt_training training = describe(self, params, model_in);
    gbt_model *model;
    ASSERT_OK(gbt_train(&training, &model, NULL));
    gbt_params_free(params);
    return model;
}

gbt_model *model_so_far(const gbt_trainer *trainer) {
    gbt_model *model;
    ASSERT_OK(gbt_trainer_model(trainer, &model));
    return model;
}

gbt_model_facts facts_of(const gbt_model *model) {
    gbt_model_facts facts;
    ASSERT_OK(gbt_model_describe(model, &facts));
    return facts;
}

void predict_with(const gbt_model *model, const char *keys, const gbt_dataset *data,
                  float *result) {
    gbt_params *params = params_from(keys, NULL);
    ASSERT_OK(gbt_predict_dataset(model, params, data, result, CELLS));
    gbt_params_free(params);
}

void assert_same_models(gbt_model *a, gbt_model *b) {
    char *first = take_json(a), *second = take_json(b);
    ck_assert_msg(strcmp(first, second) == 0, "the models differ");
    free(first);
    free(second);
}

void assert_close(const float *a, const float *b, int count) {
    for (int i = 0; i < count; i++)
        ck_assert_msg(fabsf(a[i] - b[i]) < 2e-5F, "value %d is %g, not %g", i, a[i], b[i]);
}
