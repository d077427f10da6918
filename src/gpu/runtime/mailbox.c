/* Queues copies through the pinned memory of a stream's mailbox. */
#include "gpu/state.h"

/* Between two posts go the features, lanes and tiles of up to two trees, or one's nodes and the
 * choice among them. */
static size_t outbox_bytes(const training_job *job, int32_t nodes) {
    const size_t features = 2 * (size_t)job->layout->feature_count + 1;
    return (size_t)nodes * (sizeof(growing_node) + sizeof(int32_t)) +
           (job->samples_features ? 2 : 0) * (features * sizeof(binned_feature) +
                                              (size_t)job->layout->tile_count * sizeof(bin_tile));
}

void mailbox_allocate(mailbox *self, const training_job *job, gpu *device) {
    const int32_t nodes = min_i32(job->most_nodes, MOST_POSTED_NODES);
    const int32_t listed = min_i32(list_room_of(job), MOST_POSTED_CATEGORIES);
    *self = (mailbox){.inbox = {.state = PINNED_ARRAY(device, tree_state, 1),
                                .nodes = PINNED_ARRAY(device, growing_node, nodes),
                                .lists = PINNED_ARRAY(device, int32_t, listed),
                                .capacity = nodes,
                                .list_room = listed},
                      .arrived = gpu_add_event(device),
                      .outbox_bytes = outbox_bytes(job, nodes)};
    self->outbox = PINNED_ARRAY(device, uint8_t, (int64_t)self->outbox_bytes);
    self->last_outbox = PINNED_ARRAY(device, uint8_t, (int64_t)self->outbox_bytes);
}

gbt_status gpu_post_tree(backend *base, tree_part part) {
    mailbox *self = &gpu_of(base)->mail;
    const gpu *device = &gpu_of(base)->device;
    const growing_tree *inbox = &self->inbox, *grown = &base->tree;
    part.nodes = min_i32(part.nodes, inbox->capacity);
    part.listed = min_i32(part.listed, inbox->list_room);
    self->posted = part;
    uint8_t *emptied = self->last_outbox;
    self->last_outbox = self->outbox;
    self->outbox = emptied;
    self->sent = 0;
    TRY(gpu_queue_copy(device, inbox->state, grown->state, sizeof(tree_state), false));
    TRY(gpu_queue_copy(device, inbox->nodes, grown->nodes + part.first_node,
                       (size_t)part.nodes * sizeof(growing_node), false));
    TRY(gpu_queue_copy(device, inbox->lists, grown->lists, (size_t)part.listed * sizeof(int32_t),
                       false));
    return gpu_check(device, cudaEventRecord(self->arrived, device->stream), "copying");
}

gbt_status gpu_receive_tree(backend *base, const growing_tree *copy, tree_part *arrived) {
    PHASE("waiting for a tree");
    const mailbox *self = &gpu_of(base)->mail;
    const growing_tree *inbox = &self->inbox;
    TRY(gpu_check(&gpu_of(base)->device, cudaEventSynchronize(self->arrived), "working"));
    *copy->state = *inbox->state;
    *arrived = self->posted;
    arrived->nodes = min_i32(arrived->nodes, copy->state->node_count - arrived->first_node);
    arrived->listed = (int32_t)min_i64(arrived->listed, copy->state->listed);
    memcpy(copy->nodes + arrived->first_node, inbox->nodes,
           (size_t)arrived->nodes * sizeof(growing_node));
    memcpy(copy->lists, inbox->lists, (size_t)arrived->listed * sizeof(int32_t));
    return comm_check_device(gpu_of(base)->job->comm);
}

gbt_status gpu_send(gpu_state *self, void *to, const void *from, size_t bytes) {
    mailbox *mail = &self->mail;
    if (bytes > mail->outbox_bytes - mail->sent) {
        TRY(comm_wait_device(self->job->comm)); /* as before any copy of pageable memory */
        return gpu_copy(&self->device, to, from, bytes, true);
    }
    const void *staged = memcpy(mail->outbox + mail->sent, from, bytes);
    mail->sent += bytes;
    return gpu_queue_copy(&self->device, to, staged, bytes, true);
}
