/* Routes rows down the growing tree on the CPU, and adds leaves to the margins. */
#include "cpu/state.h"

enum { BLOCK_ROWS = 32768, LEAST_BLOCK_ROWS = 2048 };

void cpu_allocate_partition(cpu_state *self) {
    partition *rows = &self->partition;
    int64_t count = self->job->matrix->rows, widest = self->job->widest_level;
    int64_t blocks = max_i64(divide_up(count, BLOCK_ROWS),
                             min_i64(4 * (int64_t)self->threads, count / LEAST_BLOCK_ROWS));
    /* Very deep trees get fewer blocks, so that segments never far outnumber rows. */
    rows->blocks = (int32_t)max_i64(1, min_i64(blocks, 2 * count / widest));
    rows->rows = ARENA_ARRAY(&self->memory, uint32_t, count);
    rows->spare_rows = ARENA_ARRAY(&self->memory, uint32_t, count);
    rows->segments = ARENA_ARRAY(&self->memory, segment, rows->blocks * widest);
    rows->spare_segments = ARENA_ARRAY(&self->memory, segment, rows->blocks * widest);
    rows->sides = ARENA_ARRAY(&self->memory, uint8_t, widest * NARROW_CODES);
}

void cpu_gather_in_root(cpu_state *self) {
    partition *rows = &self->partition;
    rows->level_start = 0;
    rows->level_nodes = 1;
    for (int32_t block = 0; block < rows->blocks; block++) {
        int64_t first = share_start(self->job->matrix->rows, rows->blocks, block);
        int64_t end = share_start(self->job->matrix->rows, rows->blocks, block + 1);
        rows->segments[block] = (segment){(uint32_t)first, (uint32_t)(end - first)};
    }
}

static const binned_feature *split_feature(const cpu_state *self, int32_t node) {
    return &self->job->layout->features[self->base.tree.nodes[node].split.feature];
}

static uint8_t *node_sides(const partition *rows, int32_t node) {
    return rows->sides + (int64_t)(node - rows->level_start) * NARROW_CODES;
}

static void tabulate_sides(void *context, int64_t index, int thread) {
    (void)thread;
    const cpu_state *self = context;
    int32_t node = self->partition.level_start + (int32_t)index;
    if (!self->base.tree.nodes[node].left || split_feature(self, node)->cell_bytes != 1)
        return;
    const binned_feature feature = *split_feature(self, node);
    uint8_t sides[NARROW_CODES];
    for (int32_t code = 0; code < NARROW_CODES; code++)
        sides[code] = code_goes_right(&self->base.tree, node, &feature, code);
    memcpy(node_sides(&self->partition, node), sides, sizeof sides);
}

static void find_sides(const cpu_state *self, int32_t node, const uint32_t *rows, int32_t count,
                       uint8_t *restrict right) {
    const bin_matrix matrix = *self->job->matrix;
    const binned_feature feature = *split_feature(self, node);
    if (feature.cell_bytes == 1) {
        const uint8_t *column = column_cells(&matrix, &feature);
        const uint8_t *sides = node_sides(&self->partition, node);
#pragma GCC unroll 8
        for (int32_t i = 0; i < count; i++)
            right[i] = sides[column[rows[i]]];
        return;
    }
    for (int32_t i = 0; i < count; i++)
        right[i] = code_goes_right(&self->base.tree, node, &feature,
                                   code_in_row(&matrix, &feature, rows[i]));
}

/* Puts the left child's rows at the front of `to` and the right one's at the back, and returns the
 * number of the former. Sides are found for many rows first, so that those loads all overlap. */
static uint32_t divide(const cpu_state *self, int32_t node, const uint32_t *from, uint32_t count,
                       uint32_t *to) {
    free_space space = {to, to + count};
    for (uint32_t first = 0; first < count; first += LOOP_ROWS) {
        uint8_t right[LOOP_ROWS];
        int32_t run = (int32_t)min_i64(LOOP_ROWS, count - first);
        find_sides(self, node, from + first, run, right);
        space = self->loops->place_rows(from + first, right, run, space);
    }
    return (uint32_t)(space.first - to);
}

static void add_leaf(const cpu_state *self, int32_t node, const uint32_t *rows, uint32_t count) {
    float *margins = self->base.loss.sets[0].margins + self->output * self->base.loss.sets[0].count;
    const float value = self->base.tree.nodes[node].value;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
        margins[rows[i]] += value;
}

typedef struct routing {
    cpu_state *self;
    bool last; /* the newest level's nodes are all leaves */
} routing;

static void route_node(const routing *pass, int32_t block, int32_t id) {
    const cpu_state *self = pass->self;
    const partition *rows = &self->partition;
    const tree_state *state = self->base.tree.state;
    const growing_node *node = &self->base.tree.nodes[id];
    const segment own = node_segment(rows, block, id);
    const uint32_t *from = rows->rows + own.start;
    if (!node->left) {
        add_leaf(self, id, from, own.count);
        return;
    }
    uint32_t *to = rows->spare_rows + own.start;
    uint32_t left = divide(self, id, from, own.count, to);
    if (pass->last) {
        add_leaf(self, node->left, to, left);
        add_leaf(self, node->left + 1, to + left, own.count - left);
        return;
    }
    segment *children = rows->spare_segments +
                        (int64_t)block * (state->node_count - state->level_start) +
                        (node->left - state->level_start);
    children[0] = (segment){own.start, left};
    children[1] = (segment){own.start + left, own.count - left};
}

static void route_block(void *context, int64_t block, int thread) {
    (void)thread;
    const routing *pass = context;
    const partition *rows = &pass->self->partition;
    if (rows->level_start == 0) {
        const segment all = rows->segments[block];
        for (uint32_t i = 0; i < all.count; i++)
            rows->rows[all.start + (size_t)i] = all.start + i;
    }
    for (int32_t id = rows->level_start; id < rows->level_start + rows->level_nodes; id++)
        route_node(pass, (int32_t)block, id);
}

static void route_level(cpu_state *self, bool last) {
    enum { FEW_NODES = 32 };
    const partition *rows = &self->partition;
    routing pass = {self, last};
    parallel_for(rows->level_nodes > FEW_NODES ? self->threads : 1, rows->level_nodes,
                 tabulate_sides, self);
    parallel_for(self->threads, rows->blocks, route_block, &pass);
}

gbt_status cpu_route_rows(backend *base, bool subtract) {
    (void)subtract; /* every node's rows are kept */
    cpu_state *self = cpu_of(base);
    route_level(self, false);
    const partition old = self->partition;
    const tree_state *state = base->tree.state;
    self->partition.level_start = state->level_start;
    self->partition.level_nodes = state->node_count - state->level_start;
    self->partition.rows = old.spare_rows;
    self->partition.spare_rows = old.rows;
    self->partition.segments = old.spare_segments;
    self->partition.spare_segments = old.segments;
    return GBT_OK;
}

gbt_status cpu_finish_tree(backend *base) {
    route_level(cpu_of(base), true);
    return GBT_OK;
}
