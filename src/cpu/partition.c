/* Routes rows down the growing tree on the CPU, and adds leaves to the margins. */
#include "cpu/state.h"

enum { BLOCK_ROWS = 32768, LEAST_BLOCK_ROWS = 2048, TASK_NODES = 64 };

void cpu_allocate_partition(cpu_state *self) {
    partition *rows = &self->partition;
    int64_t count = training_rows(self->job), nodes = self->job->most_nodes;
    int64_t blocks = max_i64(divide_up(count, BLOCK_ROWS),
                             min_i64(4 * (int64_t)self->threads, count / LEAST_BLOCK_ROWS));
    if (blocks > self->threads)
        blocks = divide_up(blocks, self->threads) * self->threads;
    /* Very deep trees get fewer blocks, so that segments never far outnumber rows. */
    blocks = max_i64(1, min_i64(blocks, 8 * count / nodes));
    rows->pages =
        self->job->page_rows ? (int32_t)max_i64(1, divide_up(count, self->job->page_rows)) : 1;
    rows->blocks = (int32_t)(divide_up(blocks, rows->pages) * rows->pages);
    rows->parts = self->job->samples_rows ? 2 * rows->blocks : rows->blocks;
    rows->nodes = (int32_t)nodes;
    rows->block_rows = (int32_t)divide_up(count, rows->blocks);
    rows->rows = ARENA_ARRAY(&self->memory, uint32_t, count);
    rows->spare = ARENA_ARRAY(&self->memory, uint32_t,
                              min_i32(self->threads, rows->blocks) * (int64_t)rows->block_rows);
    rows->segments = ARENA_ARRAY(&self->memory, segment, rows->parts * nodes);
    rows->sampled_rows = ARENA_ARRAY(&self->memory, int32_t, nodes);
    rows->order = ARENA_ARRAY(&self->memory, uint64_t, nodes);
}

static const binned_feature *split_feature(const cpu_state *self, int32_t node) {
    return &self->job->layout->features[self->base.tree.nodes[node].split.feature];
}

/* `listed` is a table of the codes that go right, which is zero before and after. */
static void look_up_listed(const cpu_state *self, int32_t node, uint8_t *restrict listed,
                           const uint32_t *rows, int32_t count, uint8_t *restrict right) {
    const growing_tree *grown = &self->base.tree;
    const binned_feature feature = *split_feature(self, node);
    const uint8_t *column = column_cells(self->job->matrix, &feature);
    const int32_t *list = node_list(grown, node), length = grown->nodes[node].listed;
    for (int32_t i = 0; i < length; i++)
        listed[list[i]] = 1;
    listed[feature.bins] = !grown->nodes[node].missing_left;
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++)
        right[i] = listed[code_in_cells(column, feature.cell_bytes, rows[i])];
    listed[feature.bins] = 0;
    for (int32_t i = 0; i < length; i++)
        listed[list[i]] = 0;
}

static void find_sides(const cpu_state *self, int thread, int32_t node, const uint32_t *rows,
                       int32_t count, uint8_t *restrict right) {
    const growing_node *parent = &self->base.tree.nodes[node];
    const bin_matrix matrix = *self->job->matrix;
    const binned_feature feature = *split_feature(self, node);
    if (feature.cell_bytes == 1 && !feature.categorical) {
        const byte_split codes = {parent->split.position / 2,
                                  parent->missing_left ? feature.bins : NARROW_CODES};
        self->loops->compare_codes(codes, column_cells(&matrix, &feature), rows, count, right);
        return;
    }
    if (feature.cell_bytes > 0 && feature.categorical && 4 * count > parent->listed &&
        takes_path(PATH_TABULATED_CATEGORIES)) {
        look_up_listed(self, node, self->scratch[thread].listed, rows, count, right);
        return;
    }
    if (feature.cell_bytes == 0 && self->columns) {
        cpu_route_by_column(self, node, &feature, rows, count, right);
        return;
    }
    enum { AHEAD = 8 };
    for (int32_t i = 0; i < count; i++) {
        if (feature.cell_bytes == 0 && i + 2 * AHEAD < count) {
            const int64_t *start = matrix.row_start + rows[i + AHEAD];
            __builtin_prefetch(matrix.row_start + rows[i + 2 * AHEAD]);
            for (int64_t part = 0; part < 4; part++)
                __builtin_prefetch(matrix.entries + start[0] +
                                   (start[1] - start[0]) * (2 * part + 1) / 8);
        }
        right[i] = code_goes_right(&self->base.tree, node, &feature,
                                   code_in_row(&matrix, &feature, rows[i]));
    }
}

/* Leaves the left child's rows at the front of the parent's place, and the right one's after them.
 * Sides are found for many rows first, so that those loads all overlap. */
static void divide(const cpu_state *self, int32_t part, int32_t id, int thread) {
    const partition *rows = &self->partition;
    uint32_t *spare = spare_rows(self, part % rows->blocks, thread);
    const int32_t child = self->base.tree.nodes[id].left;
    const segment own = *node_segment(rows, part, id);
    uint32_t *place = rows->rows + own.start;
    row_ends ends = {place, spare};
    for (uint32_t first = 0; first < own.count; first += LOOP_ROWS) {
        uint8_t right[LOOP_ROWS];
        int32_t run = (int32_t)min_i64(LOOP_ROWS, own.count - first);
        find_sides(self, thread, id, place + first, run, right);
        ends = self->loops->place_rows(place + first, right, run, ends);
    }
    const uint32_t left = (uint32_t)(ends.left - place);
    memcpy(ends.left, spare, (own.count - left) * sizeof *spare);
    *node_segment(rows, part, child) = (segment){own.start, left};
    *node_segment(rows, part, child + 1) = (segment){own.start + left, own.count - left};
}

static float *tree_margins(const cpu_state *self) {
    return self->base.loss.sets->margins + self->plan.output * self->base.loss.sets->count;
}

/* Takes the place of divide where both children are leaves. */
static void add_leaf_pair(const cpu_state *self, int32_t part, int32_t id, int thread) {
    const growing_node *children = self->base.tree.nodes + self->base.tree.nodes[id].left;
    const float values[2] = {children[0].value, children[1].value};
    const segment own = *node_segment(&self->partition, part, id);
    float *margins = tree_margins(self);
    for (uint32_t first = 0; first < own.count; first += LOOP_ROWS) {
        const uint32_t *rows = self->partition.rows + own.start + first;
        uint8_t right[LOOP_ROWS];
        int32_t run = (int32_t)min_i64(LOOP_ROWS, own.count - first);
        find_sides(self, thread, id, rows, run, right);
#pragma GCC unroll 4
        for (int32_t i = 0; i < run; i++)
            margins[rows[i]] += values[right[i]];
    }
}

static void add_leaf(const cpu_state *self, int32_t part, int32_t id) {
    const growing_node *node = &self->base.tree.nodes[id];
    const segment own = *node_segment(&self->partition, part, id);
    const uint32_t *rows = self->partition.rows + own.start;
    float *margins = tree_margins(self);
    const float value = node->value;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < own.count; i++)
        margins[rows[i]] += value;
}

typedef struct routing {
    cpu_state *self;
    int32_t pairs;
    bool last; /* the tree is complete */
    int32_t first_block;
} routing;

static void fetch(const void *start, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 0, 2);
}

/* Takes the pairs from `first` in their order that split on one feature, and returns their end. If
 * they need most of the block's cells, it fetches all: that is faster than waiting for each. */
static int32_t open_column(const routing *pass, int32_t part, int32_t first) {
    const cpu_state *self = pass->self;
    const partition *rows = &self->partition;
    const uint64_t index = rows->order[first] >> 32;
    const binned_feature *feature = &self->job->layout->features[index];
    int64_t needed = 0;
    int32_t end = first;
    for (; end < pass->pairs && rows->order[end] >> 32 == index; end++)
        needed += node_segment(rows, part, (int32_t)rows->order[end])->count;
    const int64_t start = block_first_row(self, part % rows->blocks) * feature->cell_bytes;
    const int64_t bytes =
        block_first_row(self, part % rows->blocks + 1) * feature->cell_bytes - start;
    if (bytes > 0 && needed * CACHE_LINE > 2 * bytes && bytes <= 4 * (int64_t)BLOCK_ROWS)
        fetch(column_cells(self->job->matrix, feature) + start, bytes);
    return end;
}

static void route_part(const routing *pass, int32_t part, int thread) {
    const cpu_state *self = pass->self;
    for (int32_t at = 0; at < pass->pairs;) {
        for (const int32_t end = open_column(pass, part, at); at < end; at++) {
            const int32_t id = (int32_t)self->partition.order[at];
            if (pass->last)
                add_leaf_pair(self, part, id, thread);
            else
                divide(self, part, id, thread);
        }
    }
    const growing_tree *grown = &self->base.tree;
    for (int32_t id = 0; pass->last && id < grown->state->level_start; id++)
        if (!grown->nodes[id].left)
            add_leaf(self, part, id);
}

static void route_block(void *context, int64_t index, int thread) {
    const routing *pass = context;
    const cpu_state *self = pass->self;
    const int32_t block = pass->first_block + (int32_t)index;
    const int64_t first = block_first_row(self, block);
    const int64_t rows = min_i64(block_first_row(self, block + 1) - first, BLOCK_ROWS);
    fetch(self->partition.rows + first, rows * (int64_t)sizeof(uint32_t));
    if (pass->last)
        fetch(tree_margins(self) + first, rows * (int64_t)sizeof(float));
    for (int32_t part = block; part < self->partition.parts; part += self->partition.blocks)
        route_part(pass, part, thread);
}

static void route_page(cpu_state *self, void *context, block_run blocks) {
    routing *pass = context;
    pass->first_block = blocks.first;
    parallel_for(self->threads, blocks.end - blocks.first, route_block, pass);
}

static void route_level(cpu_state *self, bool last) {
    const tree_state *state = self->base.tree.state;
    routing pass = {self, (state->node_count - state->level_start) / 2, last, 0};
    uint64_t *order = self->partition.order;
    for (int32_t pair = 0; pair < pass.pairs; pair++) {
        const int32_t parent = self->base.tree.nodes[state->level_start + 2 * pair].parent;
        const int32_t index = split_feature(self, parent)->index;
        order[pair] = (uint64_t)index << 32 | (uint32_t)parent;
        self->features_read[index] = self->job->page_rows;
    }
    sort_by_high_half(order, order + pass.pairs, pass.pairs);
    cpu_for_pages(self, cpu_joined_pages(self), false, route_page, &pass);
}

/* Ranks must agree on the child to build, and go by hessians. A lone one knows which has fewer
 * rows. */
static void count_children(cpu_state *self, const void *context, int64_t first, int32_t count,
                           thread_scratch *scratch) {
    (void)context, (void)scratch;
    const growing_tree *grown = &self->base.tree;
    const partition *rows = &self->partition;
    const int32_t end = (int32_t)first + count;
    int32_t *counts = rows->sampled_rows;
    memset(counts + first, 0, (size_t)count * sizeof *counts);
    for (int32_t block = 0; block < rows->blocks; block++)
        for (int32_t id = (int32_t)first; id < end; id++)
            counts[id] += (int32_t)node_segment(rows, block, id)->count;
    for (int32_t id = (int32_t)first; self->alone && id < end; id += 2)
        grown->nodes[grown->nodes[id].parent].smaller = id + (counts[id + 1] < counts[id]);
}

gbt_status cpu_route_rows(backend *base) {
    const tree_state *state = base->tree.state;
    route_level(cpu_of(base), false);
    for_runs(cpu_of(base), state->level_start, state->node_count, TASK_NODES, count_children, NULL);
    return GBT_OK;
}

gbt_status cpu_add_leaves(backend *base) {
    route_level(cpu_of(base), true);
    return GBT_OK;
}
