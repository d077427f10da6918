/* Histograms on a GPU. The grid has a column of blocks for each tile, and some for the sparse
 * entries; a column's blocks share the batch's rows. Wherever sums go to global memory, even
 * threads take gradients and odd ones hessians, so that a bin's two atomics travel as one request.
 */
#include "gpu/kernels/job_shares.h"

enum { LOADS_IN_FLIGHT = 3, THREADS_PER_SPARSE_ROW = 16 };

/* What one block works on. */
typedef struct block_work {
    const histogram_args *args;
    bin_tile tile;              /* its cell_bytes are 0 for the sparse entries */
    int32_t first_bin, end_bin; /* of those or of the tile */
    const gradient_pair *pairs; /* NULL to count the rows, in the second plane */
    int32_t *words;             /* of the planes */
    int64_t *sums;              /* [bins][2]: the current job's */
} block_work;

DEVICE gradient_pair pair_in_row(const block_work *work, int32_t row) {
    return work->pairs ? work->pairs[row] : (gradient_pair)ONE_ROW;
}

DEVICE int own_side(void) {
    return (int)threadIdx.x & 1;
}

DEVICE int64_t side_of(gradient_pair pair) {
    const gradient_sum sum = pair_sum(pair);
    return own_side() ? sum.h : sum.g;
}

DEVICE const binned_feature *lane_of(const block_work *work, int32_t lane) {
    return &work->args->rows.lanes.features[work->tile.first_feature + lane];
}

DEVICE void add_to_bin(const block_work *work, int32_t bin, int64_t value) {
    atomic_add_i64(&work->sums[2 * bin + own_side()], value);
}

/* Narrow tiles */

/* Adds to the bin of each of the lane's members, unless that is missing. */
DEVICE void add_to_members(const block_work *work, const binned_feature *lane, uint32_t code,
                           int64_t value) {
    const binned_feature *member = &work->args->rows.features[lane[0].index];
#pragma unroll 1
    for (int32_t others = lane[1].index - lane[0].index - 1; others > 0; others--, member++) {
        const uint32_t digit = code % (member->bins + 1U);
        code /= member->bins + 1U;
        if (digit < (uint32_t)member->bins)
            add_to_bin(work, member->first_bin + (int32_t)digit, value);
    }
    if (code < (uint32_t)member->bins)
        add_to_bin(work, member->first_bin + (int32_t)code, value);
}

/* A warp takes a row past the planes. */
DEVICE void add_row_directly(const block_work *work, int32_t row) {
    const uint8_t *cells =
        tile_cells(&work->args->rows.matrix, &work->tile) + (int64_t)row * work->tile.stride;
    const int64_t value = side_of(pair_in_row(work, row));
#pragma unroll 1
    for (int32_t lane = lane_id() / 2; lane < work->tile.features; lane += WARP / 2)
        add_to_members(work, lane_of(work, lane), cells[lane], value);
}

/* Likewise each lane's row, unless that is negative. */
DEVICE void add_rows_directly(const block_work *work, int32_t row) {
    for (unsigned left = __ballot_sync(ALL_LANES, row >= 0); left; left &= left - 1)
        add_row_directly(work, __shfl_sync(ALL_LANES, row, __ffs(left) - 1));
}

/* Up to 16 codes of a row, which one thread loads at once. */
typedef struct row_piece {
    uint32_t words[4];
} row_piece;

DEVICE __attribute__((always_inline)) row_piece load_piece(const uint8_t *cells, const int words) {
    row_piece piece = {{0, 0, 0, 0}};
    if (words == 4) {
        const uint4 loaded = *(const uint4 *)cells;
        const row_piece all = {{loaded.x, loaded.y, loaded.z, loaded.w}};
        return all;
    }
    if (words == 2) {
        const uint2 loaded = *(const uint2 *)cells;
        piece.words[0] = loaded.x;
        piece.words[1] = loaded.y;
        return piece;
    }
    piece.words[0] = *(const uint32_t *)cells;
    return piece;
}

DEVICE void swap_if(bool wanted, uint32_t *a, uint32_t *b) {
    const uint32_t first = *a, second = *b;
    *a = wanted ? second : first;
    *b = wanted ? first : second;
}

/* Gives byte i of the piece the place i ^ turn. */
DEVICE __attribute__((always_inline)) row_piece turn_piece(row_piece piece, const int words,
                                                           unsigned turn) {
    swap_if(words > 1 && turn & 4, &piece.words[0], &piece.words[1]);
    swap_if(words > 2 && turn & 4, &piece.words[2], &piece.words[3]);
    swap_if(words > 2 && turn & 8, &piece.words[0], &piece.words[2]);
    swap_if(words > 2 && turn & 8, &piece.words[1], &piece.words[3]);
#pragma unroll
    for (int w = 0; w < words; w++)
        piece.words[w] = __byte_perm(piece.words[w], 0, 0x3210 ^ turn % 4 * 0x1111);
    return piece;
}

/* A group of neighbouring threads covers the 32 banks with its pieces. Each group of a warp takes
 * its bytes in another order, so the 32 threads always add in 32 different banks. A tile with a
 * stride below 32 puts several rows side by side, and has several copies of each lane. */
DEVICE __attribute__((always_inline)) void add_piece(int32_t *planes, row_piece piece,
                                                     const int words, gradient_pair pair) {
    const unsigned group = WARP / (4 * words), turn = lane_id() / group;
    const unsigned first_bank = lane_id() % group * 4 * words + turn;
    const gradient_sum sum = narrow_sum(pair);
    piece = turn_piece(piece, words, turn);
#pragma unroll
    for (int i = 0; i < 4 * words; i++) {
        const unsigned code = __byte_perm(piece.words[i / 4], 0, 0x4440 + i % 4);
        const unsigned offset = (4 * TILE_BYTES * code + 4 * first_bank) ^ 4 * i; /* in bytes */
        int32_t *word = (int32_t *)((char *)planes + offset);
        atomicAdd(word, (int32_t)sum.g);
        atomicAdd(word + PLANE_WORDS, (int32_t)sum.h);
    }
}

/* One digit of both halves, as a narrow pair. A row that is too large for all of the tree's digits
 * keeps its pair, as digit 0. */
DEVICE gradient_pair digit_of(gradient_pair pair, int32_t digit, int32_t digits) {
    const gradient_sum sum = pair_sum(pair);
    const int64_t size = sum.g < 0 ? -sum.g : sum.g;
    if ((size | sum.h) >> NARROW_BITS * (digits - 1) >> NARROW_BITS)
        return digit == 0 ? pair : 0;
    const int32_t g = (uint16_t)(size >> NARROW_BITS * digit);
    return (uint64_t)(uint32_t)(sum.g < 0 ? -g : g) << 32 |
           (uint16_t)(sum.h >> NARROW_BITS * digit);
}

enum { WHOLE_PAIRS = -1 }; /* in place of a digit */

/* Rows past the end and those with large pairs add zero. A branch around them would have the
 * compiler put off the load of a piece until its pair has come. */
DEVICE __attribute__((always_inline)) void add_pieces(const block_work *work, const row_run *run,
                                                      const int words, const int32_t digit) {
    const int32_t stride = work->tile.stride, halves = stride > 16; /* two threads to a row */
    const int32_t in_warp = lane_id() >> halves, half = lane_id() & halves, step = WARP >> halves;
    const uint8_t *cells = tile_cells(&work->args->rows.matrix, &work->tile) + 16 * half;
    for (int32_t first = (int32_t)threadIdx.x / WARP * LOADS_IN_FLIGHT * step; first < run->count;
         first += (int32_t)blockDim.x * LOADS_IN_FLIGHT >> halves) {
        row_piece pieces[LOADS_IN_FLIGHT];
        gradient_pair pairs[LOADS_IN_FLIGHT];
        int32_t rows[LOADS_IN_FLIGHT];
        bool any_large = false;
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            rows[i] = row_in_run(run, min_i32(first + i * step + in_warp, run->count - 1));
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            pieces[i] = load_piece(cells + (int64_t)rows[i] * stride, words);
            pairs[i] = pair_in_row(work, rows[i]);
        }
#pragma unroll
        for (int i = 0; i < LOADS_IN_FLIGHT; i++) {
            gradient_pair pair = first + i * step + in_warp < run->count ? pairs[i] : 0;
            if (digit != WHOLE_PAIRS)
                pair = digit_of(pair, digit, work->args->state->digits);
            add_piece(work->words, pieces[i], words, pair_is_large(pair) ? 0 : pair);
            rows[i] = pair_is_large(pair) && !half ? rows[i] : -1;
            any_large |= rows[i] >= 0;
        }
        if (__any_sync(ALL_LANES, any_large))
#pragma unroll
            for (int i = 0; i < LOADS_IN_FLIGHT; i++)
                add_rows_directly(work, rows[i]);
    }
}

DEVICE __attribute__((always_inline)) void add_to_planes(const block_work *work, const row_run *run,
                                                         const int32_t digit) {
    if (work->tile.stride >= 16)
        add_pieces(work, run, 4, digit);
    else if (work->tile.stride == 8)
        add_pieces(work, run, 2, digit);
    else
        add_pieces(work, run, 1, digit);
}

/* Adds the planes to the slot, and leaves them zero. Four threads fill a sector of it, with both
 * sides of two bins; that they then read one bank costs less than four times the atomics would. */
DEVICE void flush_planes(const block_work *work, int32_t digit) {
    const int32_t bank = (int32_t)threadIdx.x / 4 % TILE_BYTES;
    if ((bank & (work->tile.stride - 1)) >= work->tile.features)
        return;
    const binned_feature *lane = lane_of(work, bank & (work->tile.stride - 1));
    const bool joint = lane[1].index - lane[0].index > 1;
    const int32_t first_bin = lane->first_bin, codes = joint ? NARROW_CODES : lane->bins;
    const int32_t odd = (uintptr_t)&work->sums[2 * first_bin] / sizeof(gradient_sum) & 1;
    const int32_t step = (int32_t)blockDim.x / (2 * TILE_BYTES);
    const int32_t first = (int32_t)(threadIdx.x / (4 * TILE_BYTES) * 2 + threadIdx.x / 2 % 2) - odd;
    int32_t *words = work->words + own_side() * PLANE_WORDS + bank;
    for (int32_t code = first; code < codes; code += step) {
        const int32_t value = code < 0 ? 0 : words[code * TILE_BYTES];
        if (value == 0)
            continue;
        words[code * TILE_BYTES] = 0;
        const int64_t worth = (int64_t)((uint64_t)value << NARROW_BITS * digit);
        if (joint)
            add_to_members(work, lane, code, worth);
        else
            add_to_bin(work, first_bin + code, worth);
    }
}

/* Where many rows are large, a pass for each digit is far faster than their going past the planes.
 */
DEVICE void add_by_digits(const block_work *work, const row_run *run) {
#pragma unroll 1
    for (uint8_t digit = 0; digit < work->args->state->digits; digit++) {
        add_to_planes(work, run, digit);
        __syncthreads();
        flush_planes(work, digit);
        __syncthreads();
    }
}

/* Wide tiles and sparse entries. Shared memory takes the first `cached` of their bins. */

DEVICE void add_to_any_bin(const block_work *work, int32_t cached, int32_t bin,
                           gradient_pair pair) {
    if (bin - work->first_bin < cached && !pair_is_large(pair))
        atomicAdd(&work->words[2 * (bin - work->first_bin) + own_side()], (int32_t)side_of(pair));
    else
        add_to_bin(work, bin, side_of(pair));
}

DEVICE void add_wide_cells(const block_work *work, const row_run *run, int32_t cached) {
    const bin_tile *tile = &work->tile;
    const int32_t lanes = tile->stride / tile->cell_bytes, lane = (int32_t)threadIdx.x / 2 % lanes;
    if (lane >= tile->features)
        return;
    const int32_t first_bin = lane_of(work, lane)->first_bin, bins = lane_of(work, lane)->bins;
    const uint8_t *cells = tile_cells(&work->args->rows.matrix, tile);
    const int32_t step = (int32_t)blockDim.x / 2 / lanes;
    for (int32_t i = (int32_t)threadIdx.x / 2 / lanes; i < run->count; i += step) {
        const int32_t row = row_in_run(run, i);
        const gradient_pair pair = pair_in_row(work, row);
        const int32_t code =
            code_in_cells(cells + (int64_t)row * tile->stride, tile->cell_bytes, lane);
        if (code < bins)
            add_to_any_bin(work, cached, first_bin + code, pair);
    }
}

DEVICE void add_entries(const block_work *work, const row_run *run, int32_t cached) {
    const bin_matrix *matrix = &work->args->rows.matrix;
    for (int32_t i = (int32_t)threadIdx.x / THREADS_PER_SPARSE_ROW; i < run->count;
         i += (int32_t)blockDim.x / THREADS_PER_SPARSE_ROW) {
        const int32_t row = row_in_run(run, i);
        const gradient_pair pair = pair_in_row(work, row);
        const int64_t end = matrix->row_start[row + 1];
        for (int64_t e = matrix->row_start[row] + threadIdx.x % THREADS_PER_SPARSE_ROW / 2; e < end;
             e += THREADS_PER_SPARSE_ROW / 2)
            add_to_any_bin(work, cached, matrix->entries[e], pair);
    }
}

DEVICE void flush_cached(const block_work *work, int32_t cached) {
    for (int32_t word = (int32_t)threadIdx.x; word < 2 * cached; word += (int32_t)blockDim.x) {
        const int32_t value = work->words[word];
        if (value == 0)
            continue;
        work->words[word] = 0;
        add_to_bin(work, work->first_bin + word / 2, value);
    }
}

/* The block */

/* `run` has at most NARROW_ROWS rows. Without `planes`, all go straight to global memory. */
DEVICE void add_run(const block_work *work, const row_run *run, bool planes) {
    if (planes && work->tile.cell_bytes == 1 && work->pairs && work->args->state->digits > 1) {
        add_by_digits(work, run);
        return;
    }
    const int32_t cached = planes ? min_i32(work->end_bin - work->first_bin, PLANE_WORDS) : 0;
    if (work->tile.cell_bytes == 0)
        add_entries(work, run, cached);
    else if (work->tile.cell_bytes > 1)
        add_wide_cells(work, run, cached);
    else if (!planes)
        for (unsigned i = threadIdx.x / WARP; i < (unsigned)run->count; i += blockDim.x / WARP)
            add_row_directly(work, row_in_run(run, (int32_t)i));
    else
        add_to_planes(work, run, WHOLE_PAIRS);
    if (!planes)
        return;
    __syncthreads();
    if (work->tile.cell_bytes == 1)
        flush_planes(work, 0);
    else
        flush_cached(work, cached);
}

DEVICE void clear_sums(gradient_sum *sums, int32_t first, int32_t end) {
    for (int32_t b = first + (int32_t)threadIdx.x; b < end; b += (int32_t)blockDim.x)
        sums[b] = no_rows().sum;
    __syncthreads();
}

DEVICE void clear_planes(histogram_planes *planes) {
    const uint4 zeros = make_uint4(0, 0, 0, 0);
    for (unsigned i = threadIdx.x; i < sizeof *planes / sizeof zeros; i += blockDim.x)
        ((uint4 *)planes)[i] = zeros;
}

DEVICE block_work work_of_column(const histogram_args *args, int32_t column) {
    const bin_layout *lanes = &args->rows.lanes;
    block_work work = {args, {0, 0, 0, 0, 0}, 0, lanes->sparse_bins, NULL, NULL, NULL};
    if (column < lanes->tile_count) {
        work.tile = lanes->tiles[column];
        const binned_feature *last = lane_of(&work, work.tile.features - 1);
        work.first_bin = lane_of(&work, 0)->first_bin;
        work.end_bin = last->first_bin + last->bins;
    }
    return work;
}

/* A block's place in the grid, which is `across` columns wide. */
typedef struct grid_place {
    int32_t column, share;
} grid_place;

/* Neighbouring blocks take the same rows, which they find in the cache. But a short line leaves
 * shares empty, and its blocks all run at once. Those then go column by column, which deals each
 * column's to different multiprocessors: a narrow tile's cost several times a wide one's. */
DEVICE grid_place place_of_block(int32_t across, int64_t filled) {
    const int32_t block = (int32_t)blockIdx.x;
    grid_place place = {block % across, block / across};
    if (place.share < filled && filled < (int32_t)gridDim.x / across) {
        place.column = block / (int32_t)filled;
        place.share = block % (int32_t)filled;
    }
    return place;
}

KERNEL(histogram_kernel, histogram_args, HISTOGRAM_THREADS) {
    SHARED(histogram_planes, planes);
    const int32_t tiles = args.rows.lanes.tile_count, columns = tiles + args.sparse_columns;
    const int32_t across = columns * args.slots.pool.planes;
    const job_line line = scan_jobs(&args, (share_space *)planes);
    const grid_place place = place_of_block(across, divide_up(line.total, args.least_share));
    const int32_t column = place.column % columns, plane = place.column / columns;
    const int32_t joined = column < tiles ? 1 : args.sparse_columns; /* share the rows */
    block_work work = work_of_column(&args, column);
    work.pairs = plane ? NULL : args.pairs;
    work.words = planes->words;
    job_share share = find_share(&args, &line, place.share * joined + max_i32(column - tiles, 0),
                                 (int32_t)gridDim.x / across * joined, (share_space *)planes);
    bool cleared = false;
    for (row_run run; next_run(&args, &share, work.tile.cell_bytes == 1, &run);) {
        gradient_sum *sums = pool_plane(&args.slots.pool, run.slot, plane);
        work.sums = (int64_t *)sums;
        if (run.whole)
            clear_sums(sums, work.first_bin, work.end_bin);
        for (int32_t left = run.count; left > 0; left -= run.count, run.first += run.count) {
            run.count = min_i32(left, NARROW_ROWS);
            const bool in_planes = run.count > args.few_rows;
            if (in_planes) {
                if (!cleared)
                    clear_planes(planes);
                cleared = true;
                __syncthreads();
            }
            add_run(&work, &run, in_planes);
        }
    }
}
