/* The list of all kernels. */
#ifndef GBT_GPU_KERNELS_ALL_H
#define GBT_GPU_KERNELS_ALL_H

#include "gpu/kernels/binning_kernels.h"
#include "gpu/kernels/growth_kernels.h"
#include "gpu/kernels/loss_kernels.h"
#include "gpu/kernels/prediction_kernels.h"
#include "gpu/kernels/search_kernels.h"

#define APPLY_TO_NAME(X, kind, name) X(name)

/* clang-format off */
#define FOR_EACH_KERNEL(X) \
    X(count_present_kernel) X(count_bad_codes_kernel) X(pick_values_kernel) X(gather_doubles_kernel) X(bin_rows_kernel) \
    X(magnitudes_kernel) X(exponents_kernel) X(plant_kernel) X(round_kernel) X(page_pairs_kernel) \
    X(expand_kernel) X(route_kernel) X(add_leaves_kernel) X(tiles_kernel) X(histogram_kernel) \
    X(count_page_kernel) X(place_page_kernel) X(list_page_kernel) \
    X(pack_sums_kernel) X(unpack_sums_kernel) X(accept_kernel) X(search_kernel) X(settle_kernel) \
    X(bound_categories_kernel) X(gather_categories_kernel) X(order_categories_kernel) \
    FOR_EACH_PASS(APPLY_TO_NAME, X) X(trials_kernel) \
    X(count_digits_kernel) X(scan_digit_counts_kernel) X(move_entries_kernel) X(merge_runs_kernel) \
    X(predict_kernel) X(predict_few_kernel) X(leaves_kernel) X(pack_kernel) \
    X(explain_kernel) X(tape_trees_kernel) X(sum_tape_kernel) X(write_sums_kernel)
/* clang-format on */

#endif
