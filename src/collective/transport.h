/* What joins processes: MPI, NCCL or a calling program's callbacks. A transport only moves bytes.
 * Before each exchange its ranks compare notes, and a rank that has failed says so in place of its
 * next exchange, so none is ever left waiting in one. */
#ifndef GBT_COLLECTIVE_TRANSPORT_H
#define GBT_COLLECTIVE_TRANSPORT_H

#include <pthread.h>

#include "collective/collective.h"
#include "collective/exchange.h"

typedef struct transport transport;

enum {
    LONG_PART = 4 << 10
}; /* bytes for each rank, from which bandwidth counts more than latency */

typedef struct transport_ops {
    const char *kind;
    bool on_gpu;
    /* Its SCATTER sums nothing: it leaves the others' parts for this rank in the buffer's second
     * half. Long sums are then made of that and a GATHER. */
    bool trades;
    bool parts_together; /* closing is collective */
    /* Does an exchange of even parts, in the transport's buffer and in multiples of 8 bytes, within
     * its timeout. After a failure the transport is cut, and only closed. */
    gbt_status (*transfer)(transport *self, const exchange *call);
    /* These may be NULL: they call ranks that wait for their GPUs to the next exchange. */
    void (*raise_alarm)(transport *self);
    bool (*hears_alarm)(transport *self);
    /* Frees all that the transport has, but for its buffer. False if that may still be written to.
     */
    bool (*close)(transport *self, double timeout);
} transport_ops;

typedef enum transport_state { TRANSPORT_WELL, TRANSPORT_FAILED, TRANSPORT_CUT } transport_state;

/* The first member of each kind's own struct, which sets the first three fields. */
struct transport {
    const transport_ops *ops;
    int32_t rank, size;
    char *buffer; /* [2 * transport_room(size)]; the second half is the kind's to use */
    _Atomic transport_state state;
    char notice[MESSAGE_SIZE]; /* why it isn't well */
    pthread_mutex_t lock;
};

/* The most bytes of one transfer: as many whole words for each rank. */
size_t transport_room(int32_t size);

/* Collective. Takes over `line`, even if it fails. */
gbt_status worker_of_transport(transport *line, double timeout, communicator **worker);

/* Collective. Finds the worker's locality, from the CPUs that all have now. */
gbt_status comm_locate(communicator *comm);

/* The rest are for a transport's communicator, and thread-safe. */
gbt_status transport_open(transport *self);
gbt_status transport_exchange(transport *self, const exchange *call);

/* Gives the others this thread's message as the job's failure, unless it has one. */
void transport_announce(transport *self, gbt_status status, double timeout);

/* The job's failure, if it is known or an alarm tells of it. */
gbt_status transport_check(transport *self, double timeout);

void transport_close(transport *self, double timeout);

#endif
