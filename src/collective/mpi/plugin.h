/* What the MPI plug-in offers: MPI's calls, in types that are the same for every MPI. */
#ifndef GBT_COLLECTIVE_MPI_PLUGIN_H
#define GBT_COLLECTIVE_MPI_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>

#define MPI_PLUGIN_SYMBOL "gbt_mpi_plugin_1" /* a change of this file needs a new number */

/* A duplicate of a communicator, and its one request. */
typedef union mpi_channel {
    char room[128];
    max_align_t alignment;
} mpi_channel;

typedef enum mpi_state { NOT_STARTED, ONE_THREAD_ONLY, RUNNING, FINISHED } mpi_state;

/* Those that return an int give 0, or an error for `explain`. Only start and finish block. */
typedef struct mpi_plugin {
    bool is_open_mpi; /* or else it has MPICH's binary interface */
    void (*describe)(char *text, size_t size);
    void (*explain)(int error, char *text, size_t size);
    mpi_state (*state)(void);
    int (*start)(void);
    int (*finish)(void);

    /* Each of these five begins the channel's request. `comm` points to an MPI_Comm, or is NULL for
     * the world. Sums are of 64-bit words, in place; so is `gather`. `bytes` is for one rank. */
    int (*open)(mpi_channel *channel, const void *comm, int *rank, int *size);
    int (*sum)(mpi_channel *channel, void *data, int bytes);
    int (*broadcast)(mpi_channel *channel, void *data, int bytes, int root);
    int (*gather)(mpi_channel *channel, void *all, int bytes);
    int (*trade)(mpi_channel *channel, const void *sent, void *received, const int *sizes,
                 const int *offsets);
    int (*test)(mpi_channel *channel, bool *done);

    /* Words to single ranks, beside the request. `word` must stay for ever, and `from` receives -1
     * if none has come. */
    int (*tell)(mpi_channel *channel, int to, int tag, const int *word);
    int (*listen)(mpi_channel *channel, int *from, int *tag, int *word);
    void (*close)(mpi_channel *channel);
} mpi_plugin;

#endif
