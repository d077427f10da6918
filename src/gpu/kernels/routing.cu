/* Expands a level on a GPU, moves the rows down to it, and at last adds their leaves. */
#include "gpu/kernels/exponents.h"
#include "gpu/kernels/row_places.h"

/* The node's sampled rows on this rank. */
DEVICE int32_t rows_of(const row_places *places, int32_t node) {
    const node_rows *region = &places->regions[node];
    return region->smaller == node ? region->listed
                                   : region->room - places->regions[region->smaller].listed;
}

/* The level's nodes before this one have `before` rows. */
DEVICE void add_children(const expand_args *args, int32_t id, int32_t left, int32_t before,
                         int32_t rows) {
    const row_places *places = &args->places;
    int32_t start = before;
    if (places->moved) {
        start =
            mirrored(places, list_place(places, id, id == 0 || is_left_child(id) ? 0 : rows - 1));
        places->moved[(left - args->grown.state->node_count) / 2 + 1] = before + rows;
    }
    expand_node(&args->grown, id, left);
    const growing_node *node = &args->grown.nodes[id];
    const binned_feature *feature = &args->features[node->split.feature];
    const bool plain = feature->cell_bytes == 1 && !feature->categorical;
    const node_route route = {node->smaller, plain ? feature->column_offset : -1,
                              node->split.position / 2, node->missing_left ? feature->bins : -1};
    const node_route leaf = {0, 0, 0, 0};
    const node_rows region = {start, rows, 0, node->smaller};
    places->routes[id] = route;
    for (int32_t child = left; child < left + 2; child++) {
        places->routes[child] = leaf;
        places->regions[child] = region;
    }
}

KERNEL(expand_kernel, expand_args, SCAN_THREADS) {
    SHARED(scan_space, space);
    const tree_state *state = args.grown.state;
    const int32_t count = candidate_count(state, args.which);
    const int32_t room = args.grown.capacity - state->node_count;
    int64_t done = 0; /* one scan counts both: children in the high half, rows in the low */
    for (int32_t first = 0; first < count; first += SCAN_THREADS) {
        int32_t i = first + (int32_t)threadIdx.x;
        int32_t node = i < count ? candidate_node(state, args.which, i) : -1;
        bool splits = node >= 0 && args.grown.nodes[node].splits;
        int32_t rows = splits && !args.paged ? rows_of(&args.places, node) : 0;
        int64_t added,
            before = done + block_scan(splits ? ((int64_t)2 << 32) + rows : 0, &added, space);
        done += added;
        if (splits && before >> 32 < room)
            add_children(&args, node, state->node_count + (int32_t)(before >> 32),
                         (int32_t)(before & 0xFFFFFFFF), rows);
    }
    __syncthreads();
    if (threadIdx.x == 0 && args.places.moved)
        args.places.moved[0] = 0;
    if (threadIdx.x == 0)
        advance_level(&args.grown, (int32_t)(done >> 32));
}

/* Warps take runs of bins. */
DEVICE void clear_slots(const routing_args *args) {
    const batch_slots *slots = &args->slots;
    const int32_t planes = slots->pool.planes, bins = slots->pool.bins;
    const int64_t runs = divide_up(bins, CLEARED_RUN);
    const int64_t all = runs * planes * jobs_in_level(args->grown.state, &slots->batch);
    for (int64_t run = grid_thread() / WARP; run < all; run += grid_threads() / WARP) {
        const int32_t plane = (int32_t)(run / runs), first = (int32_t)(run % runs) * CLEARED_RUN;
        const int32_t end = min_i32(first + CLEARED_RUN, bins);
        const bool whole =
            is_whole(slots, &args->places,
                     built_node(args->grown.state, &args->places, &slots->batch, plane / planes));
        if (whole && first >= slots->narrow_start && end <= slots->narrow_end)
            continue;
        gradient_sum *sums = pool_plane(&slots->pool, slots->batch.first_slot, plane);
        for (int32_t b = first + lane_id(); b < end; b += WARP)
            if (!whole || b < slots->narrow_start || b >= slots->narrow_end)
                sums[b] = no_rows().sum;
    }
}

/* The block counts its rows for each node in shared memory, and then claims their places in the
 * list with one global atomic for each node. */
DEVICE __attribute__((always_inline)) void list_by_block(const routing_args *args,
                                                         const uint32_t *rows, const int32_t *nodes,
                                                         const int count, int32_t *counts) {
    const int32_t start = args->grown.state->level_start;
    const int32_t level_nodes = args->grown.state->node_count - start;
    int32_t places[ROUTE_ROWS_PER_THREAD];
    clear_counts((uint32_t *)counts, level_nodes);
#pragma unroll
    for (int i = 0; i < count; i++)
        places[i] = nodes[i] ? atomicAdd(&counts[nodes[i] - start], 1) : 0;
    __syncthreads();
    for (int32_t n = (int32_t)threadIdx.x; n < level_nodes; n += (int32_t)blockDim.x)
        if (counts[n])
            counts[n] = list_place(&args->places, start + n,
                                   atomicAdd(&args->places.regions[start + n].listed, counts[n]));
    __syncthreads();
#pragma unroll
    for (int i = 0; i < count; i++)
        if (nodes[i])
            args->places.lists[counts[nodes[i] - start] +
                               (is_left_child(nodes[i]) ? places[i] : -places[i])] =
                (int32_t)rows[i];
    __syncthreads();
}

/* Lists the thread's rows in their new nodes, unless those are 0. */
DEVICE __attribute__((always_inline)) void list_rows(const routing_args *args, const uint32_t *rows,
                                                     const int32_t *nodes, const int count,
                                                     int32_t *counts) {
    const row_places *places = &args->places;
    if (args->grown.state->node_count - args->grown.state->level_start <= ROUTE_SHARED_NODES) {
        list_by_block(args, rows, nodes, count, counts);
        return;
    }
#pragma unroll
    for (int i = 0; i < count; i++)
        if (nodes[i])
            places->lists[list_place(places, nodes[i],
                                     atomicAdd(&places->regions[nodes[i]].listed, 1))] =
                (int32_t)rows[i];
}

DEVICE void route_neighbours(const routing_args *args, uint32_t first, int32_t *counts) {
    const bool lists_all = !args->slots.batch.subtract || args->places.moved;
    uint32_t rows[ROUTE_ROWS_PER_THREAD];
    int32_t nodes[ROUTE_ROWS_PER_THREAD];
#pragma unroll
    for (int done = 0; done < ROUTE_ROWS_PER_THREAD; done += ROWS_AT_ONCE) {
        row_step steps[ROWS_AT_ONCE];
        find_steps(args, first + done * blockDim.x, ROWS_AT_ONCE, steps);
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            const row_step step = steps[i];
            rows[done + i] = first + (done + i) * blockDim.x;
            take_step(&args->places, rows[done + i], step);
            nodes[done + i] =
                step.moved && step.sampled && (step.smaller || lists_all) ? step.node : 0;
        }
    }
    list_rows(args, rows, nodes, ROUTE_ROWS_PER_THREAD, counts);
}

/* `first` counts through the lists of the parents of the level's `pairs` of siblings. */
DEVICE void route_listed(const routing_args *args, int32_t pairs, int32_t first, int32_t *counts) {
    const row_places *places = &args->places;
    uint32_t rows[ROWS_AT_ONCE];
    int32_t nodes[ROWS_AT_ONCE];
    row_step steps[ROWS_AT_ONCE];
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++) {
        const int32_t at = first + i * (int32_t)blockDim.x;
        const int32_t pair = last_at_most_i32(places->moved, pairs, at);
        const int32_t left = args->grown.state->level_start + 2 * pair;
        const int32_t place =
            mirrored(places, places->regions[left].start) + (at - places->moved[pair]);
        rows[i] = at < places->moved[pairs] ? (uint32_t)places->lists[place] : UINT32_MAX;
        nodes[i] = args->grown.nodes[left].parent;
    }
    steps_from(args, rows, nodes, ROWS_AT_ONCE, steps);
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++) {
        take_step(places, rows[i], steps[i]);
        nodes[i] = steps[i].moved ? steps[i].node : 0;
    }
    list_rows(args, rows, nodes, ROWS_AT_ONCE, counts);
}

/* Rows move with the first batch of a level; the others only have their slots cleared. A row from a
 * list takes whole sectors for its cell and its id, which neighbours would share. */
KERNEL(route_kernel, routing_args, ROUTE_THREADS) {
    enum { COST_FROM_LIST = 4 };
    SHARED(int32_t, counts);
    const int32_t pairs = (args.grown.state->node_count - args.grown.state->level_start) / 2;
    clear_slots(&args);
    if (pairs == 0 || args.slots.batch.first_job > 0)
        return;
    if (args.places.moved && args.places.moved[pairs] < args.matrix.rows / COST_FROM_LIST) {
        const int32_t step = (int32_t)blockDim.x * ROWS_AT_ONCE, moved = args.places.moved[pairs];
        for (int32_t first = (int32_t)blockIdx.x * step; first < moved;
             first += (int32_t)gridDim.x * step)
            route_listed(&args, pairs, first + (int32_t)threadIdx.x, counts);
        return;
    }
    const uint32_t step = blockDim.x * ROUTE_ROWS_PER_THREAD;
    for (uint32_t first = blockIdx.x * step; first < args.matrix.rows; first += gridDim.x * step)
        route_neighbours(&args, first + threadIdx.x, counts);
}

/* Takes rows that stayed behind down to their leaves. */
DEVICE void catch_up(const routing_args *args, uint32_t first, row_step *steps) {
    for (bool moving = true; moving;) {
        uint32_t rows[ROWS_AT_ONCE];
        int32_t nodes[ROWS_AT_ONCE];
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            rows[i] = first + i * blockDim.x;
            nodes[i] = steps[i].node;
        }
        steps_from(args, rows, nodes, ROWS_AT_ONCE, steps);
        moving = false;
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++)
            moving |= steps[i].moved;
    }
}

/* `first` counts from the page's start. */
DEVICE void add_leaves_to_rows(const leaves_args *args, uint32_t first, uint32_t *counts) {
    const uint32_t start = (uint32_t)args->page_start, rows = (uint32_t)args->routing.matrix.rows;
    float *margins = args->rows.margins + args->output * args->rows.count + start;
    loaded_rows loaded =
        load_rows(&args->rows, start + first, start + rows, args->output, args->exponents != NULL);
    row_step steps[ROWS_AT_ONCE];
    find_steps(&args->routing, first, ROWS_AT_ONCE, steps);
    if (args->routing.places.moved && args->routing.places.root_listed)
        catch_up(&args->routing, first, steps);
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++)
        loaded.margins[i] += args->routing.grown.nodes[steps[i].node].value;
#pragma unroll
    for (int i = 0; i < ROWS_AT_ONCE; i++) {
        if (first + i * blockDim.x >= rows)
            continue;
        margins[first + i * blockDim.x] = loaded.margins[i];
        if (args->exponents)
            count_exponents(counts, loaded_gradient(&args->rows, &loaded, i));
    }
}

KERNEL(add_leaves_kernel, leaves_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    if (args.exponents)
        clear_counts(counts, EXPONENT_WORDS);
    for (uint32_t first = first_row_of_thread(); first < args.routing.matrix.rows;
         first += rows_of_grid())
        add_leaves_to_rows(&args, first, counts);
    if (args.exponents)
        add_counts(args.exponents, counts, EXPONENT_WORDS);
}
