/* The passes of objectives and metrics on a GPU: a kernel for each kind, and a thread for each
 * item. A thread keeps an exact sum in local memory, of which it uses few words. */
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

DEVICE __attribute__((always_inline)) void run_grid(pass_kind kind, const pass_args *args) {
    exact_sum own = {{0}};
    for (int64_t item = grid_thread(); item < args->pass.items; item += grid_threads()) {
        double term = 0;
        run_items(kind, &args->pass, item, 1, &term);
        if (pass_has_terms(kind))
            exact_add(&own, term);
    }
    if (pass_has_terms(kind))
        merge_into(args->sum, &own);
}

#define DEFINE_PASS(unused, kind, name)                                                            \
    KERNEL(name, pass_args, ROW_THREADS) {                                                         \
        run_grid(kind, &args);                                                                     \
    }
FOR_EACH_PASS(DEFINE_PASS, )
