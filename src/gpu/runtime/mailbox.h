/* Pinned host memory through which trees leave a GPU, and small things reach it, in the order of
 * its stream and without the host waiting for that to run dry. */
#ifndef GBT_GPU_RUNTIME_MAILBOX_H
#define GBT_GPU_RUNTIME_MAILBOX_H

#include "gpu/runtime/device.h"
#include "tree/backend.h"

/* Start from {0}. */
typedef struct mailbox {
    growing_tree inbox; /* its nodes begin with the first that was posted */
    tree_part posted;
    cudaEvent_t arrived;
    /* They change places at each post. By then the one before has been received, so the stream has
     * read all that was sent before that. */
    uint8_t *outbox, *last_outbox;
    size_t outbox_bytes, sent; /* of each; of those, since the last post */
} mailbox;

/* Failures are noted in `device`. Without any, mailbox_open comes next. */
void mailbox_allocate(mailbox *self, const training_job *job, gpu *device);
gbt_status mailbox_open(mailbox *self, const gpu *device);
void mailbox_close(const mailbox *self);

/* As post_tree and receive_tree of the backend table. */
gbt_status mailbox_post(mailbox *self, const gpu *device, const growing_tree *grown,
                        tree_part part);
gbt_status mailbox_receive(mailbox *self, const gpu *device, const growing_tree *copy,
                           tree_part *arrived);

static inline bool mailbox_takes(const mailbox *self, size_t bytes) {
    return bytes <= self->outbox_bytes - self->sent;
}

/* Queues a copy to the device of what the mailbox takes. `from` is free again at once. */
gbt_status mailbox_send(mailbox *self, const gpu *device, void *to, const void *from, size_t bytes);

#endif
