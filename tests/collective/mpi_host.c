/* A program with an MPI of its own, which has used up its communicators. It prints "refused" if gbt
 * then returns an error, and leaves the program's error handler as it was. */
#include <mpi.h>
#include <stdio.h>

#include "gbt/comm.h"

int main(void) {
    int level;
    MPI_Comm world = MPI_COMM_WORLD, copy;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    while (MPI_Comm_dup(world, &copy) == MPI_SUCCESS)
        continue;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
    gbt_comm *comm;
    const gbt_status status = gbt_comm_create_mpi(NULL, &world, &comm);
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(world, &handler);
    if (status == GBT_ERROR_COLLECTIVE && handler == MPI_ERRORS_ARE_FATAL)
        (void)puts("refused");
    return MPI_Finalize();
}
