/* The protocol on a transport: notes first, then the data, a bufferful at a time. */
#include "collective/transport.h"

#include <stdio.h>

/* What a rank is about to do. */
typedef struct note {
    int16_t failure, kind;
    int32_t root;
    uint64_t bytes;
    char step[64];
} note;

enum { WORD = sizeof(int64_t) };

size_t transport_room(int32_t size) {
    const int64_t each = 256 << 10, most = 32 << 20;
    return (size_t)size * (size_t)max_i64(min_i64(each, most / size / WORD * WORD), sizeof(note));
}

gbt_status transport_open(transport *self) {
    pthread_mutex_init(&self->lock, NULL);
    self->buffer = ALLOCATE_ZEROED(char, 2 * (int64_t)transport_room(self->size));
    self->state = self->buffer ? TRANSPORT_WELL : TRANSPORT_CUT;
    return self->buffer ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status enter_state(transport *self, transport_state state, gbt_status status) {
    self->state = state;
    (void)snprintf(self->notice, sizeof self->notice, "%s", failure_message());
    return status;
}

static gbt_status known_failure(const transport *self) {
    return self->state == TRANSPORT_WELL ? GBT_OK : FAIL(GBT_ERROR_COLLECTIVE, "%s", self->notice);
}

static size_t whole_words(size_t bytes) {
    return (bytes + WORD - 1) / WORD * WORD;
}

/* `like` gives the step and the timeout. */
static gbt_status transfer(transport *self, const exchange *like, exchange_kind kind, size_t unit,
                           int32_t root) {
    const exchange call = {kind, self->buffer, whole_words(unit), NULL,
                           root, like->step,   like->timeout};
    gbt_status status = self->ops->transfer(self, &call);
    return status == GBT_OK ? GBT_OK : enter_state(self, TRANSPORT_CUT, status);
}

static gbt_status hear_failure(transport *self, const exchange *call, int32_t failed) {
    if (failed == self->rank)
        memcpy(self->buffer, self->notice, MESSAGE_SIZE);
    TRY(transfer(self, call, BROADCAST, MESSAGE_SIZE, failed));
    set_failure_message("%.*s", MESSAGE_SIZE - 1, self->buffer);
    return enter_state(self, TRANSPORT_FAILED, GBT_ERROR_COLLECTIVE);
}

/* All ranks see the same notes, and so come to the same verdict. */
static gbt_status compare_notes(transport *self, const exchange *call, gbt_status failure) {
    note *notes = (note *)self->buffer;
    notes[self->rank] = (note){(int16_t)failure, (int16_t)call->kind, call->root,
                               exchange_bytes(call, self->size), ""};
    (void)snprintf(notes[self->rank].step, sizeof notes->step, "%s", call->step);
    TRY(transfer(self, call, GATHER, sizeof *notes, 0));
    for (int32_t rank = 0; rank < self->size; rank++)
        if (notes[rank].failure != GBT_OK)
            return hear_failure(self, call, rank);
    for (int32_t rank = 1; rank < self->size; rank++)
        if (memcmp(&notes[rank], notes, sizeof *notes) != 0) {
            notes->step[sizeof notes->step - 1] = notes[rank].step[sizeof notes->step - 1] = '\0';
            set_failure_message(DISAGREEMENT, "worker", "worker", 0, notes->step,
                                (size_t)notes->bytes, "worker", rank, notes[rank].step,
                                (size_t)notes[rank].bytes);
            return enter_state(self, TRANSPORT_FAILED, GBT_ERROR_COLLECTIVE);
        }
    return GBT_OK;
}

static gbt_status move_whole(transport *self, const exchange *call) {
    const size_t room = transport_room(self->size);
    const bool is_root = call->root == self->rank;
    for (size_t done = 0; done < call->unit; done += room) {
        const size_t bytes = call->unit - done < room ? call->unit - done : room;
        if (call->kind == SUM || is_root)
            memcpy(self->buffer, call->data + done, bytes);
        TRY(transfer(self, call, call->kind, bytes, call->root));
        if (call->kind == SUM || !is_root)
            memcpy(call->data + done, self->buffer, bytes);
    }
    return GBT_OK;
}

/* One step's share of each rank's part. A SUM's parts are consecutive slices. */
typedef struct slicing {
    const exchange *call;
    size_t done, slice;
} slicing;

static size_t find_slice(slicing at, int32_t rank, char **data) {
    const exchange *call = at.call;
    const size_t begin =
        at.done + (call->kind == SUM ? (size_t)rank * at.slice : part_start(call, rank));
    const size_t end = call->kind == SUM ? call->unit : part_start(call, rank + 1);
    *data = call->data + (begin < end ? begin : 0);
    return begin >= end ? 0 : end - begin < at.slice ? end - begin : at.slice;
}

typedef enum whose { OWN, OTHERS } whose;

static void copy_slices(const transport *self, slicing at, whose which, bool inwards) {
    for (int32_t rank = 0; rank < self->size; rank++) {
        char *data, *buffered = self->buffer + (size_t)rank * at.slice;
        const size_t bytes = find_slice(at, rank, &data);
        if ((rank == self->rank) == (which == OWN))
            memcpy(inwards ? buffered : data, inwards ? data : buffered, bytes);
    }
}

static gbt_status scatter_slices(transport *self, slicing at) {
    copy_slices(self, at, OTHERS, true);
    if (!self->ops->trades)
        copy_slices(self, at, OWN, true);
    TRY(transfer(self, at.call, SCATTER, at.slice, 0));
    if (!self->ops->trades) {
        copy_slices(self, at, OWN, false);
        return GBT_OK;
    }
    char *own;
    const char *received = self->buffer + transport_room(self->size);
    const int64_t count = (int64_t)(find_slice(at, self->rank, &own) / WORD);
    for (int32_t rank = 0; rank < self->size; rank++)
        if (rank != self->rank)
            add_values((uint64_t *)own, (const uint64_t *)(received + (size_t)rank * at.slice),
                       count);
    return GBT_OK;
}

static gbt_status gather_slices(transport *self, slicing at) {
    copy_slices(self, at, OWN, true);
    TRY(transfer(self, at.call, GATHER, at.slice, 0));
    copy_slices(self, at, OTHERS, false);
    return GBT_OK;
}

/* Short parts travel as long as the longest. */
static gbt_status move_parts(transport *self, const exchange *call) {
    const size_t room = transport_room(self->size) / (size_t)self->size;
    size_t longest = 0;
    for (int32_t rank = 0; rank < self->size; rank++) {
        const size_t bytes = part_start(call, rank + 1) - part_start(call, rank);
        longest = bytes > longest ? bytes : longest;
    }
    for (size_t done = 0; done < longest; done += room) {
        const slicing at = {call, done, longest - done < room ? whole_words(longest - done) : room};
        TRY(call->kind == SCATTER ? scatter_slices(self, at) : gather_slices(self, at));
    }
    return GBT_OK;
}

static gbt_status sum_in_halves(transport *self, const exchange *call) {
    const size_t room = transport_room(self->size), size = (size_t)self->size;
    for (size_t done = 0; done < call->unit; done += room) {
        const size_t bytes = call->unit - done < room ? call->unit - done : room;
        const slicing at = {call, done, whole_words((bytes + size - 1) / size)};
        TRY(scatter_slices(self, at));
        TRY(gather_slices(self, at));
    }
    return GBT_OK;
}

static gbt_status exchange_locked(transport *self, const exchange *call) {
    TRY(known_failure(self));
    TRY(compare_notes(self, call, GBT_OK));
    if (call->kind == MEET)
        return GBT_OK;
    if (call->kind == SUM && self->ops->trades && call->unit >= (size_t)self->size * LONG_PART)
        return sum_in_halves(self, call);
    return call->kind == SUM || call->kind == BROADCAST ? move_whole(self, call)
                                                        : move_parts(self, call);
}

gbt_status transport_exchange(transport *self, const exchange *call) {
    pthread_mutex_lock(&self->lock);
    gbt_status status = exchange_locked(self, call);
    pthread_mutex_unlock(&self->lock);
    return status;
}

void transport_announce(transport *self, gbt_status status, double timeout) {
    /* A rank whose time has run out already doesn't wait that long again. */
    if (status == GBT_ERROR_COLLECTIVE)
        timeout = timeout < 10 ? timeout / 10 : 1;
    pthread_mutex_lock(&self->lock);
    if (self->state == TRANSPORT_WELL) {
        (void)enter_state(self, TRANSPORT_FAILED, status);
        if (self->ops->raise_alarm)
            self->ops->raise_alarm(self);
        (void)compare_notes(self, &(exchange){MEET, .step = "reporting a failure", timeout},
                            status);
    }
    pthread_mutex_unlock(&self->lock);
}

gbt_status transport_check(transport *self, double timeout) {
    if (pthread_mutex_trylock(&self->lock) != 0)
        return GBT_OK;
    gbt_status status = known_failure(self);
    if (status == GBT_OK && self->ops->hears_alarm && self->ops->hears_alarm(self))
        status =
            compare_notes(self, &(exchange){MEET, .step = "waiting for the GPUs", timeout}, GBT_OK);
    pthread_mutex_unlock(&self->lock);
    return status;
}

void transport_close(transport *self, double timeout) {
    if (self->ops->parts_together)
        (void)transport_exchange(self,
                                 &(exchange){MEET, .step = "freeing its communicator", timeout});
    char *buffer = self->buffer;
    if (self->ops->close(self, timeout))
        memory_free(buffer);
}
