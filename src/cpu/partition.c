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

/* One expanded node's split, ready for its rows. `narrow` is a constant where this is inlined. */
typedef struct router {
    const cpu_state *self;
    int32_t node;
    const binned_feature *feature;
    const uint8_t *column, *sides;
} router;

PORTABLE bool row_goes_right(router route, uint32_t row, bool narrow) {
    if (narrow)
        return route.sides[route.column[row]];
    return code_goes_right(&route.self->base.tree, route.node, route.feature,
                           code_in_row(route.self->job->matrix, route.feature, row));
}

/* Left rows fill `to` from the front and right rows from the back. Each row is written to both
 * ends, and only the right end moves on, so there is no branch. Returns the left rows' count. */
PORTABLE uint32_t divide(router route, const uint32_t *restrict from, uint32_t count,
                         uint32_t *restrict to, bool narrow) {
    int64_t left = 0;
    uint32_t *back = to + count - 1; /* back[left - i] is the last free place */
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        uint32_t row = from[i];
        to[left] = row;
        back[left - i] = row;
        left += !row_goes_right(route, row, narrow);
    }
    return (uint32_t)left;
}

PORTABLE void add_leaves(router route, const uint32_t *rows, uint32_t count, float *margins,
                         bool narrow) {
    const growing_node *nodes = route.self->base.tree.nodes, *left = nodes + nodes[route.node].left;
    const float values[2] = {left[0].value, left[1].value};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
        margins[rows[i]] += values[row_goes_right(route, rows[i], narrow)];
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
    float *margins = self->sets[0].margins + self->output * self->sets[0].count;
    if (!node->left) {
        for (uint32_t i = 0; i < own.count; i++)
            margins[from[i]] += node->value;
        return;
    }
    const binned_feature *feature = split_feature(self, id);
    router route = {self, id, feature, column_cells(self->job->matrix, feature),
                    node_sides(rows, id)};
    if (pass->last) {
        if (feature->cell_bytes == 1)
            add_leaves(route, from, own.count, margins, true);
        else
            add_leaves(route, from, own.count, margins, false);
        return;
    }
    uint32_t *to = rows->spare_rows + own.start;
    uint32_t left = feature->cell_bytes == 1 ? divide(route, from, own.count, to, true)
                                             : divide(route, from, own.count, to, false);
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
