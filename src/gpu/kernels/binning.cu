/* Goes through dense rows of floats on a GPU: for the sketches of their columns, and to bin them.
 */
#include "gpu/kernels/binning_kernels.h"
#include "gpu/kernels/cooperate.h"

/* A thread keeps to one column, and its neighbours read the next values of the same row. */
typedef struct column_walk {
    int32_t column; /* among the launch's */
    int64_t row, step;
} column_walk;

DEVICE column_walk start_walk(const sketch_args *args) {
    column_walk walk = {(int32_t)(grid_thread() % args->columns), grid_thread() / args->columns,
                        grid_threads() / args->columns};
    if (walk.row == walk.step) /* too few threads are left for a whole row */
        walk.row = args->rows.count;
    return walk;
}

DEVICE float walked_value(const sketch_args *args, const column_walk *walk) {
    return clamp_finite(
        args->rows.values[walk->row * args->rows.width + args->first_column + walk->column]);
}

KERNEL(count_present_kernel, sketch_args, ROW_THREADS) {
    column_walk walk = start_walk(&args);
    uint32_t present = 0;
#pragma unroll 4
    for (; walk.row < args.rows.count; walk.row += walk.step)
        present += !isnan(walked_value(&args, &walk));
    if (present)
        atomicAdd(&args.counts[walk.column], present);
}

KERNEL(count_bad_codes_kernel, sketch_args, ROW_THREADS) {
    column_walk walk = start_walk(&args);
    uint32_t bad = 0;
    for (; args.filters[walk.column].bar && walk.row < args.rows.count; walk.row += walk.step)
        bad += !can_be_category(walked_value(&args, &walk));
    if (bad)
        atomicAdd(&args.counts[walk.column], bad);
}

KERNEL(pick_values_kernel, sketch_args, ROW_THREADS) {
    column_walk walk = start_walk(&args);
    const value_filter filter = args.filters[walk.column];
    const float *known = args.known + (int64_t)walk.column * args.known_room;
    for (; filter.bar && walk.row < args.rows.count; walk.row += walk.step) {
        const int64_t row = args.first_row + walk.row;
        const float weight = args.weights ? args.weights[walk.row] : 0;
        if (weighted_sample_key(row, weight, args.mean_weight) >= filter.bar)
            continue;
        const float value = walked_value(&args, &walk);
        if (isnan(value) ||
            (filter.known && known[last_at_most_float(known, filter.known, value)] == value))
            continue;
        const int64_t place = atomicAdd(&args.counts[walk.column], 1U);
        if (place >= args.room)
            return;
        args.values[(int64_t)walk.column * args.room + place] = value;
        args.value_rows[(int64_t)walk.column * args.room + place] = (uint32_t)row;
    }
}

KERNEL(gather_doubles_kernel, gathering_args, ROW_THREADS) {
    const strided *cells = &args.cells;
    bool inexact = false;
    for (int64_t at = grid_thread(); at < args.count * cells->columns; at += grid_threads()) {
        const int64_t row = args.rows[at / cells->columns], column = at % cells->columns;
        const double value = args.values[at] =
            ((const double *)cells->values)[row * cells->row_step + column * cells->column_step];
        inexact |= fabs(value) <= FLT_MAX && value != (float)value;
    }
    if (inexact)
        atomicAdd(args.inexact, 1U);
}

/* A warp takes neighbouring rows, so it searches one feature's edges together and stores whole
 * sectors. The next warp takes the next features of the same rows. */
KERNEL(bin_rows_kernel, binning_args, ROW_THREADS) {
    const int64_t groups = divide_up(args.feature_count, BINNED_TOGETHER);
    const int64_t tasks = divide_up(args.rows.count, WARP) * groups;
    for (int64_t task = grid_thread() / WARP; task < tasks; task += grid_threads() / WARP) {
        const int64_t row = task / groups * WARP + lane_id();
        const int32_t first = (int32_t)(task % groups) * BINNED_TOGETHER;
        const int32_t end = min_i32(first + BINNED_TOGETHER, args.feature_count);
        for (int32_t f = first; f < end && row < args.rows.count; f++) {
            const binned_feature *feature = &args.features[f];
            const float value = clamp_finite(args.rows.values[row * args.rows.width + feature->id]);
            store_code(column_cells(&args.matrix, feature), feature->cell_bytes, row,
                       code_of_value(args.edges + feature->first_bin, feature->bins, value));
        }
    }
}
