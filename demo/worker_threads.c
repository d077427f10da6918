/* Two threads of a host program train one model, each with its own rows and device.
 * usage: worker_threads [DEVICE DEVICE], as in cuda:0 cuda:1 */
#include <gbt/gbt.h>
#include <pthread.h>
#include <stdio.h>

static const float x[4][2] = {{0, 1}, {1, 1}, {2, 0}, {3, 0}}, y[4] = {0, 0, 5, 5};
static const char *devices[2] = {"cpu", "cpu"};
static float predicted[2][4];

static void *work(void *comm) {
    gbt_comm_info me;
    gbt_comm_describe(comm, &me);
    gbt_arrays own = {.features = {.rows = 2, .columns = 2, .values = x[2 * me.rank]},
                      .labels = y + 2 * me.rank};
    gbt_matrix all = {.rows = 4, .columns = 2, .values = x[0]};
    gbt_params *options = NULL;
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    int failed = gbt_params_create(&options) ||
                 gbt_params_set(options, "device", devices[me.rank]) ||
                 gbt_params_set_comm(options, comm) || gbt_dataset_create(&own, &data) ||
                 gbt_train(&(gbt_training){.params = options, .data = data}, &model, NULL) ||
                 gbt_predict(model, NULL, &all, predicted[me.rank], 4);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(options);
    gbt_comm_free(comm);
    return failed ? predicted : NULL;
}

int main(int argc, char **argv) {
    gbt_comm *members[2];
    pthread_t second;
    for (int i = 1; i < argc && i <= 2; i++)
        devices[i - 1] = argv[i];
    if (gbt_comm_create_threads(NULL, NULL, 2, members) ||
        pthread_create(&second, NULL, work, members[1]))
        return 1;
    void *failed = work(members[0]), *second_failed;
    pthread_join(second, &second_failed);
    if (failed || second_failed)
        return 1;
    printf("%.2f %.2f\n", predicted[1][0], predicted[0][3]); /* of the other one's rows */
}
