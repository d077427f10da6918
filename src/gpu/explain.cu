/* SHAP on a GPU, a row to a thread. A warp's threads take the same steps through every tree, and
 * their scratch slots are neighbours, so their accesses coalesce. */
#include "gpu/cooperate.h"
#include "gpu/prediction_kernels.h"
#include "tree/shap.h"

KERNEL(explain_kernel, explain_args, EXPLAIN_THREADS) {
    int64_t thread = grid_thread(), threads = args.space.stride;
    if (thread >= threads)
        return;
    const shap_space own = {1, threads, args.space.work + thread, args.space.sums + thread};
    for (int64_t row = thread; row < args.task.rows.count; row += threads)
        explain_rows(&args.task, own, row, 1);
}
