/* Trains with its own loss, log-cosh, which shrugs off the outlier among the labels. It slows the
 * learning rate as it goes, and stops early on its own metric. */
#include <gbt/gbt.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 8 };

static const float x[ROWS] = {0, 0, 0, 0, 1, 1, 1, 1}, y[ROWS] = {1, 1, 1, 1, 3, 3, 3, 100};

/* The median is what log-cosh comes near, so the metric is the absolute error. */
static gbt_status add_round(gbt_trainer *trainer) {
    float margins[ROWS], gradients[ROWS], hessians[ROWS];
    gbt_status status = gbt_trainer_margins(trainer, NULL, margins, ROWS);
    for (int row = 0; !status && row < ROWS; row++) {
        gradients[row] = tanhf(margins[row] - y[row]);
        hessians[row] = 1 - gradients[row] * gradients[row];
    }
    if (status || (status = gbt_trainer_boost(trainer, gradients, hessians, ROWS)) ||
        (status = gbt_trainer_margins(trainer, NULL, margins, ROWS)))
        return status;
    double error = 0;
    for (int row = 0; row < ROWS; row++)
        error += fabsf(margins[row] - y[row]) / ROWS;
    return gbt_trainer_note_score(trainer, error);
}

int main(void) {
    gbt_matrix rows = {.rows = ROWS, .columns = 1, .values = x};
    gbt_params *params = NULL;
    gbt_dataset *data = NULL;
    gbt_trainer *trainer = NULL;
    gbt_model *model = NULL;
    float predicted[ROWS];
    int failed = gbt_params_create(&params) || gbt_params_set(params, "num_round", "200") ||
                 gbt_params_set(params, "early_stopping_rounds", "5") ||
                 gbt_params_set(params, "base_score", "2") ||
                 gbt_params_set(params, "min_child_weight", "0") ||
                 gbt_dataset_create(&(gbt_arrays){.features = rows, .labels = y}, &data) ||
                 gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                    GBT_WATCH_LOWER, &trainer);
    for (int round = 0; !failed && !gbt_trainer_is_done(trainer); round++)
        failed = add_round(trainer) || (round == 1 && gbt_trainer_set(trainer, "eta", "0.1"));
    failed = failed || gbt_trainer_model(trainer, &model) ||
             gbt_predict(model, NULL, &rows, predicted, ROWS);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    else
        printf("%.1f %.1f\n", predicted[0], predicted[ROWS - 1]);
    gbt_model_free(model);
    gbt_trainer_free(trainer);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return failed;
}
