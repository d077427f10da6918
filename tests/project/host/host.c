/* A user's program, which scripts/packaging.sh builds in each documented way. It describes the
 * machine, trains on the demo's rows and saves the model.
 * usage: host DATA MODEL */
#include <gbt/gbt.h>
#include <stdio.h>

static void print_line(void *context, const char *line) {
    (void)context;
    puts(line);
}

int main(int argc, char **argv) {
    int64_t gpus;
    gbt_params *params = NULL;
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    int failed = argc != 3 || gbt_machine_describe(NULL, print_line, NULL, &gpus) ||
                 gbt_params_create(&params) ||
                 gbt_params_set(params, "objective", "binary:logistic") ||
                 gbt_dataset_read(argv[1], params, &data) ||
                 gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL) ||
                 gbt_model_save(model, argv[2]);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return failed;
}
