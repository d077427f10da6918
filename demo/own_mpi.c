/* An MPI program trains one model on a communicator of its own, with two rows on each rank.
 * usage: mpirun -n 2 own_mpi */
#include <gbt/gbt.h>
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int level, rank;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(world, &rank);
    float x[2] = {(float)rank, (float)rank}, y[2] = {5 * x[0], 5 * x[1]}, predicted[2];
    gbt_arrays own = {.features = {.rows = 2, .columns = 1, .values = x}, .labels = y};
    gbt_matrix ends = {.rows = 2, .columns = 1, .values = (float[]){0, 1}};
    gbt_comm *comm = NULL;
    gbt_params *options = NULL;
    gbt_dataset *data = NULL;
    gbt_model *model = NULL;
    int failed = gbt_params_create(&options) || gbt_comm_create_mpi(options, &world, &comm) ||
                 gbt_params_set_comm(options, comm) || gbt_dataset_create(&own, &data) ||
                 gbt_train(&(gbt_training){.params = options, .data = data}, &model, NULL) ||
                 gbt_predict(model, NULL, &ends, predicted, 2);
    if (failed)
        fprintf(stderr, "%s\n", gbt_last_error());
    else if (rank == 0)
        printf("%.2f %.2f\n", predicted[0], predicted[1]);
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(options);
    gbt_comm_free(comm);
    MPI_Finalize();
    return failed;
}
