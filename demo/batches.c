/* Trains on rows that come a batch at a time, through one small buffer. */
#include <gbt/gbt.h>
#include <stdio.h>

enum { BATCHES = 50, ROWS = 100 };

typedef struct source {
    int batches;
    float x[ROWS], y[ROWS];
} source;

static gbt_status next_batch(void *context, gbt_arrays *batch, bool *done) {
    source *self = context;
    for (int row = 0; row < ROWS; row++) {
        self->x[row] = (float)(self->batches * ROWS + row);
        self->y[row] = self->batches < BATCHES / 2 ? 1 : 9;
    }
    *batch = (gbt_arrays){.features = {.rows = ROWS, .columns = 1, .values = self->x},
                          .labels = self->y};
    *done = self->batches++ == BATCHES;
    return GBT_OK;
}

int main(void) {
    const double x[] = {100, 4000};
    float predicted[2];
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    bool failed = gbt_dataset_from_batches(next_batch, &(source){0}, NULL, &data) ||
                  gbt_train(&(gbt_training){.data = data}, &model, NULL) ||
                  gbt_predict(model, NULL, &(gbt_matrix){.rows = 2, .columns = 1, .values64 = x},
                              predicted, 2);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    else
        printf("%.0f %.0f\n", predicted[0], predicted[1]);
    gbt_model_free(model);
    gbt_dataset_free(data);
    return failed;
}
