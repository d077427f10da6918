/* Trains on four rows and predicts them. */
#include <gbt/gbt.h>
#include <stdio.h>

int main(void) {
    float x[4][2] = {{0, 1}, {1, 1}, {2, 0}, {3, 0}}, y[4] = {0, 0, 5, 5}, predicted[4];
    gbt_matrix rows = {.rows = 4, .columns = 2, .values = &x[0][0]};
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    int failed = gbt_dataset_create(&(gbt_arrays){.features = rows, .labels = y}, &data) ||
                 gbt_train(&(gbt_training){.data = data}, &model, NULL) ||
                 gbt_predict(model, NULL, &rows, predicted, 4);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    else
        printf("%.2f %.2f %.2f %.2f\n", predicted[0], predicted[1], predicted[2], predicted[3]);
    gbt_model_free(model);
    gbt_dataset_free(data);
    return failed;
}
