/* Routes rows down the growing tree on the CPU, and adds leaves to the margins. */
#include "cpu/state.h"

enum { BLOCK_ROWS = 32768, LEAST_BLOCK_ROWS = 2048 };

void cpu_allocate_partition(cpu_state *self) {
    partition *rows = &self->partition;
    int64_t count = training_rows(self->job), nodes = self->job->most_nodes;
    int64_t blocks = max_i64(divide_up(count, BLOCK_ROWS),
                             min_i64(4 * (int64_t)self->threads, count / LEAST_BLOCK_ROWS));
    /* Very deep trees get fewer blocks, so that segments never far outnumber rows. */
    blocks = max_i64(1, min_i64(blocks, 8 * count / nodes));
    rows->pages =
        self->job->page_rows ? (int32_t)max_i64(1, divide_up(count, self->job->page_rows)) : 1;
    rows->blocks = (int32_t)(divide_up(blocks, rows->pages) * rows->pages);
    rows->parts = self->job->samples_rows ? 2 * rows->blocks : rows->blocks;
    rows->nodes = (int32_t)nodes;
    for (int side = 0; side < 2; side++)
        rows->rows[side] = ARENA_ARRAY(&self->memory, uint32_t, count);
    rows->segments = ARENA_ARRAY(&self->memory, segment, rows->parts * nodes);
    rows->sides = ARENA_ARRAY(&self->memory, uint8_t, nodes / 2 * NARROW_CODES);
}

/* The newest level's pair of siblings `pair`: its parent, and the table of that one's split. */
static int32_t parent_of_pair(const cpu_state *self, int64_t pair) {
    return self->base.tree.nodes[self->base.tree.state->level_start + 2 * pair].parent;
}

static uint8_t *sides_of_pair(const cpu_state *self, int64_t pair) {
    return self->partition.sides + pair * NARROW_CODES;
}

static const binned_feature *split_feature(const cpu_state *self, int32_t node) {
    return &self->job->layout->features[self->base.tree.nodes[node].split.feature];
}

static void tabulate_sides(void *context, int64_t pair, int thread) {
    (void)thread;
    const cpu_state *self = context;
    int32_t node = parent_of_pair(self, pair);
    const binned_feature feature = *split_feature(self, node);
    if (feature.cell_bytes != 1)
        return;
    uint8_t sides[NARROW_CODES];
    for (int32_t code = 0; code < NARROW_CODES; code++)
        sides[code] = code_goes_right(&self->base.tree, node, &feature, code);
    memcpy(sides_of_pair(self, pair), sides, sizeof sides);
}

static void find_sides(const cpu_state *self, int32_t pair, const uint32_t *rows, int32_t count,
                       uint8_t *restrict right) {
    int32_t node = parent_of_pair(self, pair);
    const bin_matrix matrix = *self->job->matrix;
    const binned_feature feature = *split_feature(self, node);
    if (feature.cell_bytes == 1) {
        const uint8_t *column = column_cells(&matrix, &feature), *sides = sides_of_pair(self, pair);
#pragma GCC unroll 8
        for (int32_t i = 0; i < count; i++)
            right[i] = sides[column[rows[i]]];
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

/* Puts the left child's rows at the front of the parent's place on the other side, and the right
 * one's at the back. Sides are found for many rows first, so that those loads all overlap. */
static void divide(const cpu_state *self, int32_t part, int32_t pair) {
    const partition *rows = &self->partition;
    int32_t id = parent_of_pair(self, pair);
    const growing_node *node = &self->base.tree.nodes[id];
    const segment own = *node_segment(rows, part, id);
    const uint32_t *from = rows->rows[node->depth & 1] + own.start;
    uint32_t *to = rows->rows[~node->depth & 1] + own.start;
    free_space space = {to, to + own.count};
    for (uint32_t first = 0; first < own.count; first += LOOP_ROWS) {
        uint8_t right[LOOP_ROWS];
        int32_t run = (int32_t)min_i64(LOOP_ROWS, own.count - first);
        find_sides(self, pair, from + first, run, right);
        space = self->loops->place_rows(from + first, right, run, space);
    }
    uint32_t left = (uint32_t)(space.first - to);
    *node_segment(rows, part, node->left) = (segment){own.start, left};
    *node_segment(rows, part, node->left + 1) = (segment){own.start + left, own.count - left};
}

static void add_leaf(const cpu_state *self, int32_t part, int32_t id) {
    const scored_rows *set = self->base.loss.sets;
    const growing_node *node = &self->base.tree.nodes[id];
    const segment own = *node_segment(&self->partition, part, id);
    const uint32_t *rows = self->partition.rows[node->depth & 1] + own.start;
    float *margins = set->margins + self->plan.output * set->count;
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

static void route_block(void *context, int64_t block, int thread) {
    (void)thread;
    const routing *pass = context;
    const cpu_state *self = pass->self;
    const growing_tree *grown = &self->base.tree;
    for (int32_t part = pass->first_block + (int32_t)block; part < self->partition.parts;
         part += self->partition.blocks) {
        for (int32_t pair = 0; pair < pass->pairs; pair++)
            divide(self, part, pair);
        for (int32_t id = 0; pass->last && id < grown->state->node_count; id++)
            if (!grown->nodes[id].left)
                add_leaf(self, part, id);
    }
}

static void route_page(cpu_state *self, void *context, block_run blocks) {
    routing *pass = context;
    pass->first_block = blocks.first;
    parallel_for(self->threads, blocks.end - blocks.first, route_block, pass);
}

static void route_level(cpu_state *self, bool last) {
    enum { FEW_PAIRS = 32 };
    const tree_state *state = self->base.tree.state;
    routing pass = {self, (state->node_count - state->level_start) / 2, last, 0};
    parallel_for(pass.pairs > FEW_PAIRS ? self->threads : 1, pass.pairs, tabulate_sides, self);
    for (int32_t pair = 0; self->job->page_rows && pair < pass.pairs; pair++)
        self->features_read[split_feature(self, parent_of_pair(self, pair))->index] = true;
    /* Few columns are read, so pages can be joined until each thread has some blocks. */
    int32_t pages = min_i32(self->partition.pages, self->partition.blocks / 4 / self->threads);
    cpu_for_pages(self, max_i32(pages, 1), false, route_page, &pass);
}

gbt_status cpu_route_rows(backend *base, bool subtract) {
    (void)subtract; /* every node's rows are kept */
    route_level(cpu_of(base), false);
    return GBT_OK;
}

gbt_status cpu_add_leaves(backend *base) {
    route_level(cpu_of(base), true);
    return GBT_OK;
}
