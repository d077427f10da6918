/* Metrics on a GPU. Each thread keeps an exact sum in local memory, of which it uses few words. */
#include "gpu/cooperate.h"
#include "gpu/loss_kernels.h"

DEVICE void merge_into(exact_sum *total, const exact_sum *own) {
    for (int i = 0; i < EXACT_WORDS; i++) {
        if (!__ballot_sync(ALL_LANES, own->words[i] != 0))
            continue;
        int64_t word = warp_sum(own->words[i]);
        if (lane_id() == 0)
            atomic_add_i64(&total->words[i], word);
    }
}

KERNEL(softmax_kernel, metric_args, ROW_THREADS) {
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        args.rows.softmaxes[row] = row_softmax(&args.rows, row);
}

KERNEL(metric_kernel, metric_args, ROW_THREADS) {
    exact_sum own = {{0}};
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        exact_add(&own, metric_term(args.which, &args.rows, row));
    merge_into(args.sum, &own);
}

KERNEL(list_scores_kernel, metric_args, ROW_THREADS) {
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads())
        args.ranked.entries[args.first_row + row] =
            auc_entry(row_prediction(&args.rows, row, args.curve.output), args.first_row + row);
}

KERNEL(area_kernel, metric_args, ROW_THREADS) {
    exact_sum own = {{0}};
    for (int64_t at = grid_thread(); at < args.rows.count; at += grid_threads())
        exact_add(&own, auc_term(&args.curve, &args.ranked, (int32_t)(args.first_row + at)));
    merge_into(args.sum, &own);
}
