/* What joins processes: MPI, NCCL or a host program's callbacks. A wire only moves bytes. Before
 * each exchange its ranks compare notes, and a rank that has failed says so in place of its next
 * exchange, so none is ever left waiting in one. */
#ifndef GBT_COLLECTIVE_WIRE_H
#define GBT_COLLECTIVE_WIRE_H

#include <pthread.h>

#include "collective/exchange.h"
#include "collective/members.h"

typedef struct wire wire;

enum {
    LONG_PART = 4 << 10
}; /* bytes for each rank, from which bandwidth counts more than latency */

typedef struct wire_ops {
    const char *kind;
    bool on_gpu;
    /* Its SCATTER sums nothing: it leaves the others' parts for this rank in the buffer's second
     * half. Long sums are then made of that and a GATHER. */
    bool trades;
    bool parts_together; /* closing is collective */
    /* Does an exchange of even parts, in the wire's buffer and in multiples of 8 bytes, within its
     * timeout. After a failure the wire is cut, and only closed. */
    gbt_status (*transfer)(wire *self, const exchange *call);
    /* These may be NULL: they call ranks that wait for their GPUs to the next exchange. */
    void (*raise_alarm)(wire *self);
    bool (*hears_alarm)(wire *self);
    /* Frees all that the wire has, but for its buffer. False if that may still be written to. */
    bool (*close)(wire *self, double timeout);
} wire_ops;

typedef enum wire_state { WIRE_WELL, WIRE_FAILED, WIRE_CUT } wire_state;

/* The first member of each kind's own struct, which sets the first three fields. */
struct wire {
    const wire_ops *ops;
    int32_t rank, size;
    char *buffer; /* [2 * wire_room(size)]; the second half is the kind's to use */
    _Atomic wire_state state;
    char notice[MESSAGE_SIZE]; /* why it isn't well */
    pthread_mutex_t lock;
};

/* The most bytes of one transfer: as many whole words for each rank. */
size_t wire_room(int32_t size);

/* Collective. Takes over `line`, even if it fails. */
gbt_status member_of_wire(wire *line, double timeout, communicator **member);

/* The rest are for a wire's communicator, and thread-safe. */
gbt_status wire_open(wire *self);
gbt_status wire_exchange(wire *self, const exchange *call);

/* Gives the others this thread's message as the job's failure, unless it has one. */
void wire_announce(wire *self, gbt_status status, double timeout);

/* The job's failure, if it is known or an alarm tells of it. */
gbt_status wire_check(wire *self, double timeout);

void wire_close(wire *self, double timeout);

#endif
