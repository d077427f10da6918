/* Moves finished trees into mapped temporary files, once they have used up their room. */
#include "model/model.h"

#include <stdatomic.h>

enum {
    FILE_BYTES = 1 << 20,         /* all of which a read of one tree may bring into the process */
    BLOCK_BYTES = 3 * CACHE_LINE, /* that the allocator takes for itself, about */
};

/* The start of the file, which the trees follow. */
typedef struct tree_file {
    alignas(CACHE_LINE) _Atomic int64_t users; /* its trees, and the store that fills it */
    int64_t bytes, used;
} tree_file;

static void leave_file(tree_file *file) {
    if (file && --file->users == 0)
        memory_free(file);
    else if (file)
        memory_page_out(file, file->bytes);
}

int32_t tree_listed(const tree *self) {
    int32_t listed = 0;
    for (const tree_node *node = self->nodes; node < self->nodes + self->node_count; node++)
        listed = max_i32(listed, node->first_category + node->category_count);
    return listed;
}

void tree_free(tree *self) {
    if (!self->file) {
        memory_free(self->nodes);
        memory_free(self->categories);
    }
    leave_file(self->file);
    *self = (tree){0};
}

void tree_page_out(const tree *self) {
    if (self->file)
        memory_page_out(self->file, self->file->bytes);
}

static gbt_status make_room(tree_store *self, int64_t bytes) {
    if (self->file && self->file->used + bytes <= self->file->bytes)
        return GBT_OK;
    tree_store_close(self);
    const int64_t size = max_i64(FILE_BYTES, bytes + (int64_t)sizeof(tree_file));
    TRY(scratch_map(size, (void **)&self->file));
    *self->file = (tree_file){1, size, sizeof(tree_file)};
    return GBT_OK;
}

gbt_status tree_store_keep(tree_store *self, tree *kept) {
    const size_t nodes = (size_t)kept->node_count * sizeof *kept->nodes;
    const size_t lists = (size_t)tree_listed(kept) * sizeof *kept->categories;
    const int64_t bytes = (int64_t)(nodes + lists);
    if (self->held + bytes + 2L * BLOCK_BYTES <= self->room) {
        self->held += bytes + 2L * BLOCK_BYTES;
        return GBT_OK;
    }
    TRY(make_room(self, bytes));
    char *place = (char *)self->file + self->file->used;
    const tree moved = {kept->output, kept->node_count, memcpy(place, kept->nodes, nodes),
                        lists ? memcpy(place + nodes, kept->categories, lists) : NULL, self->file};
    self->file->used += bytes;
    self->file->users++;
    tree_free(kept);
    *kept = moved;
    tree_page_out(kept);
    return GBT_OK;
}

void tree_store_close(tree_store *self) {
    leave_file(self->file);
    self->file = NULL;
}
