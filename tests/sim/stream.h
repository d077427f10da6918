/* Streams: queues of work that runs, unless `sim.eager` is set, only when somebody waits for it.
 * All of these need the simulator's lock. */
#ifndef GBT_SIM_STREAM_H
#define GBT_SIM_STREAM_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/devices.h"

/* The first member of a block from sim_allocate, which the stream frees when the work is done. */
typedef struct sim_work {
    bool (*run)(struct sim_work *work); /* false if it is blocked, and must be tried again */
    struct sim_work *next;
} sim_work;

typedef struct CUstream_st {
    int device;
    sim_work *first, *last;
    int64_t queued, finished;
    int64_t refused; /* the last count that a query said "not ready" to without trying */
    int64_t awaited; /* the highest count that the host has asked about */
    int64_t follows; /* so many of its device's collectives come before its later work */
    bool running, destroyed;
    bool promised; /* NCCL has accepted work for it, and not yet put it there */
    struct CUstream_st *next;
} sim_stream;

/* NCCL collectives that are queued on each device, and unfinished. */
extern int sim_communicators[SIM_MAX_DEVICES];

/* Those that were ever queued there. */
extern int64_t sim_collectives[SIM_MAX_DEVICES];

/* Checks a handle. NULL is the current device's default stream. */
cudaError_t sim_find_stream(cudaStream_t handle, sim_stream **stream);

/* Likewise for a stream that is to take work, which must be the current device's. */
cudaError_t sim_find_own_stream(cudaStream_t handle, sim_stream **stream);

void sim_enqueue(sim_stream *stream, sim_work *work);

/* Each of these is about the first `count` pieces of work ever queued on the stream. sim_advance
 * runs what isn't blocked, and says if all have finished. sim_query does too, except that it says
 * cudaErrorNotReady when first asked. sim_finish waits for other threads if it has to. */
bool sim_advance(sim_stream *stream, int64_t count);
cudaError_t sim_query(sim_stream *stream, int64_t count);
void sim_finish(sim_stream *stream, int64_t count, const char *call);

void sim_finish_device(int device, const char *call);

#endif
