/* Histograms on a GPU. The rows of a batch's jobs count as one long list, of which each block takes
 * an even share, however uneven the nodes are. The slots have been cleared. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

enum {
    LEAST_SHARE = 1024, /* rows; fewer aren't worth a block's clearing and flushing of its planes */
    FEW_ROWS = 32,      /* a run of at most so many goes straight to global memory */
    LANES_PER_ROW = TILE_BYTES / 4,
    LOADS_IN_FLIGHT = 4,
};

KERNEL(tiles_kernel, histogram_args, ROW_THREADS) {
    for (int32_t t = 0; t < args.layout.tile_count; t++) {
        const bin_tile tile = args.layout.tiles[t];
        const int32_t words = tile.stride / 4; /* divides the grid, so a thread keeps its columns */
        const word_columns from =
            columns_of_word(&args.layout, &args.matrix, &tile, (int32_t)threadIdx.x % words);
        uint32_t *cells = (uint32_t *)tile_cells(&args.matrix, &tile);
        for (int64_t at = grid_thread(); at < args.matrix.rows * words; at += grid_threads())
            cells[at] = tile_word(from, tile.cell_bytes, at / words);
    }
}

/* Notes where the job's rows are listed, and how many its nodes have. Returns the built one's. */
DEVICE int32_t schedule_job(const histogram_args *args, int32_t j) {
    const histogram_job job = job_in_batch(&args->grown, &args->batch, j);
    if (job.built < 0)
        return 0;
    node_rows *region = &args->places.regions[job.built];
    bool from_front = job.built == 0 || is_left_child(job.built);
    int32_t start = region->region_start + (from_front ? 0 : region->region_rows - region->listed);
    args->list_start[j] = job.built > 0 || args->sampled ? start : -1;
    region->count = region->listed;
    if (job.derived >= 0)
        args->places.regions[job.derived].count = region->region_rows - region->listed;
    return region->listed;
}

KERNEL(schedule_kernel, histogram_args, SCAN_THREADS) {
    SHARED(scan_space, space);
    int64_t done = 0;
    for (int32_t first = 0; first <= args.batch.jobs; first += SCAN_THREADS) {
        int32_t j = first + (int32_t)threadIdx.x;
        int32_t rows = j >= args.batch.jobs ? 0
                       : args.job_rows      ? args.job_rows[j]
                                            : schedule_job(&args, j);
        int64_t added, before = done + block_scan(rows, &added, space);
        done += added;
        if (j <= args.batch.jobs)
            args.rows_before[j] = (int32_t)before;
        if (j < args.batch.jobs && args.job_rows)
            args.job_rows[j] = (int32_t)before;
    }
}

DEVICE gradient_pair pair_in_row(const histogram_args *args, int64_t row) {
    return args->pairs ? args->pairs[row] : (gradient_pair)ONE_ROW;
}

/* Up to NARROW_ROWS rows of one job, and what is left of the block's share after them. */
typedef struct row_run {
    const int32_t *list; /* NULL if the rows count up from first_row */
    int32_t first_row, count;
    gradient_sum *bins; /* the job's slot */
    int32_t next, end;
} row_run;

DEVICE row_run share_of_rows(const histogram_args *args, int32_t share, int32_t shares) {
    int64_t total = args->rows_before[args->batch.jobs];
    int64_t rows = max_i64(divide_up(total, shares), LEAST_SHARE);
    row_run run = {NULL,
                   0,
                   0,
                   NULL,
                   (int32_t)min_i64(share * rows, total),
                   (int32_t)min_i64((share + 1) * rows, total)};
    return run;
}

DEVICE bool next_run(const histogram_args *args, row_run *run) {
    if (run->next == run->end)
        return false;
    int32_t j = last_at_most_i32(args->rows_before, args->batch.jobs, run->next);
    run->first_row = run->next - args->rows_before[j];
    run->list =
        args->list_start[j] < 0 ? NULL : args->places.lists + args->list_start[j] + run->first_row;
    run->count = min_i32(min_i32(run->end, args->rows_before[j + 1]) - run->next, NARROW_ROWS);
    run->bins = pool_plane(&args->pool, args->batch.first_slot + j, !args->pairs);
    run->next += run->count;
    return true;
}

DEVICE int32_t row_in_run(const row_run *run, int32_t i) {
    return run->list ? run->list[i] : run->first_row + i;
}

/* Leaves out the tile's padding and the code for missing. */
DEVICE void add_to_slot(const histogram_args *args, const bin_tile *tile, int32_t lane,
                        int32_t code, gradient_sum sum, gradient_sum *bins) {
    if (lane >= tile->features)
        return;
    const binned_feature *feature = &args->layout.features[tile->first_feature + lane];
    if (code < feature->bins)
        atomic_add_sum(&bins[feature->first_bin + code], sum);
}

DEVICE void add_run_directly(const histogram_args *args, const bin_tile *tile, const row_run *run) {
    const uint8_t *cells = tile_cells(&args->matrix, tile);
    const int32_t lanes = tile->stride / tile->cell_bytes;
    for (int32_t cell = (int32_t)threadIdx.x; cell < run->count * lanes;
         cell += HISTOGRAM_THREADS) {
        int64_t row = row_in_run(run, cell / lanes);
        int32_t lane = cell % lanes;
        add_to_slot(args, tile, lane,
                    code_in_cells(cells + row * tile->stride, tile->cell_bytes, lane),
                    pair_sum(pair_in_row(args, row)), run->bins);
    }
}

/* Eight threads load one row, four codes each. The four rows of a warp take their codes in rotated
 * order, so the 32 threads always add in 32 different banks. A tile with a stride below 32 puts
 * several rows where one would be, and so has several copies of each lane in the planes. */
DEVICE void add_word(const histogram_args *args, const bin_tile *tile, uint32_t codes,
                     gradient_pair pair, histogram_planes *planes, gradient_sum *bins) {
    const int first_bank = lane_id() % LANES_PER_ROW * 4, rotation = lane_id() / LANES_PER_ROW;
    if (pair_is_large(pair)) {
        for (int byte = 0; byte < 4; byte++)
            add_to_slot(args, tile, (first_bank + byte) & (tile->stride - 1),
                        (int32_t)(codes >> 8 * byte & 255), pair_sum(pair), bins);
        return;
    }
    const gradient_sum sum = narrow_sum(pair);
#pragma unroll
    for (int step = 0; step < 4; step++) {
        int byte = (step + rotation) & 3;
        int word = (int)(codes >> 8 * byte & 255) * TILE_BYTES + first_bank + byte;
        atomicAdd(&planes->g[word], (int32_t)sum.g);
        atomicAdd(&planes->h[word], (int32_t)sum.h);
    }
}

DEVICE void add_run_to_planes(const histogram_args *args, const bin_tile *tile, const row_run *run,
                              histogram_planes *planes) {
    const int32_t words = tile->stride / 4, step = HISTOGRAM_THREADS / words;
    const uint32_t *cells = (const uint32_t *)tile_cells(&args->matrix, tile) + threadIdx.x % words;
    for (int32_t first = (int32_t)threadIdx.x / words; first < run->count;
         first += LOADS_IN_FLIGHT * step) {
        uint32_t codes[LOADS_IN_FLIGHT];
        gradient_pair pairs[LOADS_IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            int64_t row = row_in_run(run, min_i32(first + i * step, run->count - 1));
            codes[i] = cells[row * words];
            pairs[i] = pair_in_row(args, row);
        }
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            if (first + i * step < run->count)
                add_word(args, tile, codes[i], pairs[i], planes, run->bins);
    }
}

/* Adds the planes to the slot, and leaves them zero. */
DEVICE void flush_planes(const histogram_args *args, const bin_tile *tile, histogram_planes *planes,
                         gradient_sum *bins) {
    for (int word = (int)threadIdx.x; word < NARROW_CODES * TILE_BYTES; word += HISTOGRAM_THREADS) {
        gradient_sum sum = {planes->g[word], planes->h[word]};
        if ((sum.g | sum.h) == 0)
            continue;
        add_to_slot(args, tile, word & (tile->stride - 1), word / TILE_BYTES, sum, bins);
        planes->g[word] = 0;
        planes->h[word] = 0;
    }
}

KERNEL(narrow_histogram_kernel, histogram_args, HISTOGRAM_THREADS) {
    SHARED(histogram_planes, planes);
    const int32_t tiles = args.layout.narrow_tiles;
    const bin_tile tile = args.layout.tiles[blockIdx.x % tiles];
    row_run run = share_of_rows(&args, (int32_t)blockIdx.x / tiles, (int32_t)gridDim.x / tiles);
    if (run.next == run.end)
        return;
    for (int word = (int)threadIdx.x; word < NARROW_CODES * TILE_BYTES; word += HISTOGRAM_THREADS) {
        planes->g[word] = 0;
        planes->h[word] = 0;
    }
    while (next_run(&args, &run)) {
        if (run.count <= FEW_ROWS) {
            add_run_directly(&args, &tile, &run);
            continue;
        }
        __syncthreads();
        add_run_to_planes(&args, &tile, &run, planes);
        __syncthreads();
        flush_planes(&args, &tile, planes, run.bins);
    }
}

/* Wide features have too many bins for shared memory, and therefore few collisions. */
KERNEL(wide_histogram_kernel, histogram_args, HISTOGRAM_THREADS) {
    const int32_t tiles = args.layout.tile_count - args.layout.narrow_tiles;
    const bin_tile tile = args.layout.tiles[args.layout.narrow_tiles + blockIdx.x % tiles];
    row_run run = share_of_rows(&args, (int32_t)blockIdx.x / tiles, (int32_t)gridDim.x / tiles);
    while (next_run(&args, &run))
        add_run_directly(&args, &tile, &run);
}

KERNEL(sparse_histogram_kernel, histogram_args, HISTOGRAM_THREADS) {
    const bin_matrix *matrix = &args.matrix;
    row_run run = share_of_rows(&args, (int32_t)blockIdx.x, (int32_t)gridDim.x);
    while (next_run(&args, &run)) {
        for (int32_t i = (int32_t)threadIdx.x / LANES_PER_ROW; i < run.count;
             i += HISTOGRAM_THREADS / LANES_PER_ROW) {
            int32_t row = row_in_run(&run, i);
            gradient_sum sum = pair_sum(pair_in_row(&args, row));
            for (int64_t e = matrix->row_start[row] + threadIdx.x % LANES_PER_ROW;
                 e < matrix->row_start[row + 1]; e += LANES_PER_ROW)
                atomic_add_sum(&run.bins[matrix->entries[e]], sum);
        }
    }
}
