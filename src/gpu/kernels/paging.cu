/* Moves and lists the rows of one page, for one batch of histograms. */
#include "gpu/kernels/row_places.h"

/* The job of the batch that builds the row's node, or a negative number. */
DEVICE int32_t job_of_row(const routing_args *args, int64_t row) {
    const histogram_batch *batch = &args->slots.batch;
    const int32_t node = load_node_id(&args->places, row), start = args->grown.state->level_start;
    if (node < start || (batch->subtract && args->places.regions[node].smaller != node))
        return -1;
    const int32_t job = ((node - start) >> batch->subtract) - batch->first_job;
    return job < batch->jobs ? job : -1;
}

/* Adds one to counts[job] for each of the thread's rows. With `lists`, that is the row's place. */
DEVICE void count_rows(const routing_args *args, int32_t *counts, int32_t *lists) {
    for (int64_t row = grid_thread(); row < args->matrix.rows; row += grid_threads()) {
        const int32_t job = job_of_row(args, row);
        if (job < 0)
            continue;
        const int32_t place = atomicAdd(&counts[job], 1);
        if (lists)
            lists[place] = (int32_t)row;
    }
}

/* Adds the block's rows to job_rows with one atomic for each job, and leaves in `counts` what was
 * there before. */
DEVICE void claim_for_block(const routing_args *args, int32_t *counts) {
    const int32_t jobs = args->slots.batch.jobs;
    for (int32_t j = (int32_t)threadIdx.x; j < jobs; j += ROW_THREADS)
        counts[j] = 0;
    __syncthreads();
    count_rows(args, counts, NULL);
    __syncthreads();
    for (int32_t j = (int32_t)threadIdx.x; j < jobs; j += ROW_THREADS)
        if (counts[j])
            counts[j] = atomicAdd(&args->job_rows[j], counts[j]);
    __syncthreads();
}

/* A row moves with the first batch of a level, and is in a leaf for the others. */
KERNEL(count_page_kernel, routing_args, ROW_THREADS) {
    SHARED(int32_t, counts);
    for (int64_t row = grid_thread(); row < args.matrix.rows; row += grid_threads()) {
        row_step step;
        find_steps(&args, (uint32_t)row, 1, &step);
        take_step(&args.places, row, step);
    }
    if (args.slots.batch.jobs <= ROUTE_SHARED_NODES)
        claim_for_block(&args, counts);
    else
        count_rows(&args, args.job_rows, NULL);
}

/* Gives each job a region that its rows will fill. */
KERNEL(place_page_kernel, routing_args, SCAN_THREADS) {
    SHARED(scan_space, space);
    const int32_t jobs = jobs_in_level(args.grown.state, &args.slots.batch);
    int64_t done = 0;
    for (int32_t j = (int32_t)threadIdx.x; j - (int32_t)threadIdx.x < jobs; j += SCAN_THREADS) {
        const int32_t rows = j < jobs ? args.job_rows[j] : 0;
        int64_t added, before = done + block_scan(rows, &added, space);
        done += added;
        if (j >= jobs)
            continue;
        node_rows *region =
            &args.places.regions[built_node(args.grown.state, &args.places, &args.slots.batch, j)];
        region->start = args.job_rows[j] = (int32_t)before;
        region->room = region->listed = rows;
    }
}

KERNEL(list_page_kernel, routing_args, ROW_THREADS) {
    SHARED(int32_t, counts);
    if (args.slots.batch.jobs <= ROUTE_SHARED_NODES) {
        claim_for_block(&args, counts);
        count_rows(&args, counts, args.places.lists);
    } else {
        count_rows(&args, args.job_rows, args.places.lists);
    }
}
