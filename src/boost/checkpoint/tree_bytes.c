/* Writes and reads grown trees. */
#include "boost/checkpoint/checkpoint.h"

#include "data/binned.h"

/* A node in a file, whatever becomes of tree_node. */
typedef struct stored_node {
    int32_t left, feature, first_category, category_count;
    uint32_t flags;
    float value, weight, gain, cover;
} stored_node;

enum { MISSING_LEFT = 1, CATEGORICAL = 2 };

int64_t tree_stored_size(const tree *self) {
    const int32_t listed = tree_listed(self);
    tree_page_out(self);
    return (int64_t)(2 * sizeof(int64_t) + (size_t)self->node_count * sizeof(stored_node) +
                     (size_t)listed * sizeof(int32_t));
}

void tree_put(const tree *self, byte_buffer *out) {
    const int32_t listed = tree_listed(self);
    put_number(out, self->node_count);
    for (const tree_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        const stored_node stored = {.left = node->left,
                                    .feature = node->feature,
                                    .first_category = node->first_category,
                                    .category_count = node->category_count,
                                    .flags = (node->missing_left ? MISSING_LEFT : 0U) |
                                             (node->categorical ? CATEGORICAL : 0U),
                                    .value = node->value,
                                    .weight = node->weight,
                                    .gain = node->gain,
                                    .cover = node->cover};
        put_items(out, &stored, 1, sizeof stored);
        buffer_drain(out);
    }
    put_number(out, listed);
    put_items(out, self->categories, listed, sizeof(int32_t));
    tree_page_out(self);
}

static tree_node take_node(byte_reader *in) {
    stored_node stored = {0};
    const void *bytes = take_items(in, 1, sizeof stored);
    if (bytes)
        memcpy(&stored, bytes, sizeof stored);
    return (tree_node){.left = stored.left,
                       .feature = stored.feature,
                       .first_category = stored.first_category,
                       .category_count = stored.category_count,
                       .missing_left = stored.flags & MISSING_LEFT,
                       .categorical = stored.flags & CATEGORICAL,
                       .value = stored.value,
                       .weight = stored.weight,
                       .gain = stored.gain,
                       .cover = stored.cover};
}

static bool list_fits(const tree *self, const tree_node *node, int64_t listed, int32_t most) {
    if (node->first_category < 0 || node->category_count < 0 || node->category_count > most ||
        node->first_category > listed - node->category_count)
        return false;
    const int32_t *codes = self->categories + node->first_category;
    for (int32_t i = 0; i < node->category_count; i++)
        if (codes[i] >= MAX_CATEGORIES || codes[i] <= (i > 0 ? codes[i - 1] : -1))
            return false;
    return true;
}

/* `reached` is [node_count], and starts as zeros. */
static bool is_sound(const tree *self, int64_t listed, const training_job *job, bool *reached) {
    for (int32_t n = 0; n < self->node_count; n++) {
        const tree_node *node = &self->nodes[n];
        if ((n > 0 && !reached[n]) || !isfinite(node->value) ||
            !list_fits(self, node, listed, node->categorical ? job->list_size : 0))
            return false;
        if (node->left == 0 && !node->categorical)
            continue;
        const int32_t index = bin_layout_find(job->layout, node->feature);
        if (index < 0 || job->layout->features[index].categorical != node->categorical ||
            node->left <= n || node->left >= self->node_count - 1 || reached[node->left] ||
            reached[node->left + 1])
            return false;
        reached[node->left] = reached[node->left + 1] = true;
    }
    return true;
}

gbt_status tree_take(byte_reader *in, const training_job *job, int32_t output, tree *result) {
    const int64_t count = take_count(in, sizeof(stored_node));
    in->failed |= count < 1 || count > INT32_MAX;
    if (in->failed)
        return GBT_OK;
    *result = (tree){.output = output, .nodes = ALLOCATE(tree_node, count)};
    if (!result->nodes)
        return OUT_OF_MEMORY();
    while (result->node_count < count)
        result->nodes[result->node_count++] = take_node(in);
    const int64_t listed = take_number(in, 0, INT32_MAX);
    TRY(take_copy(in, listed, sizeof(int32_t), &result->categories));
    bool *reached = ALLOCATE_ZEROED(bool, count);
    if (!reached)
        return OUT_OF_MEMORY();
    in->failed = in->failed || !is_sound(result, listed, job, reached);
    memory_free(reached);
    return GBT_OK;
}
