/* The loops over objectives and metrics: a part of loops_body.h. */
#include "cpu/simd/loops.h"

PORTABLE void direct_gradients(objective_id id, scored_rows rows, int32_t output, int64_t first,
                               int32_t count, float *restrict g, float *restrict h) {
    rows.objective = id;
    for (int32_t i = 0; i < count; i++) {
        gradient row = direct_gradient(&rows, first + i, output);
        g[i] = row.g;
        h[i] = row.h;
    }
}

static void compute_gradients(const scored_rows *source, int32_t output, int64_t first,
                              int32_t count, float *restrict g, float *restrict h) {
    const scored_rows rows = *source;
    if (rows.gradients) {
        const gradient *stored = rows.gradients + output * rows.count + first;
        for (int32_t i = 0; i < count; i++) {
            g[i] = stored[i].g;
            h[i] = stored[i].h;
        }
        return;
    }
    if (rows.objective == OBJECTIVE_SQUARED_ERROR)
        direct_gradients(OBJECTIVE_SQUARED_ERROR, rows, output, first, count, g, h);
    else if (has_classes(rows.objective))
        direct_gradients(OBJECTIVE_SOFTPROB, rows, output, first, count, g, h);
    else
        direct_gradients(OBJECTIVE_LOGISTIC, rows, output, first, count, g, h);
    /* Apart, as a vector loop would make very slow masked loads from a NULL `weights`. */
    for (int32_t i = 0; rows.weights && i < count; i++) {
        gradient row = weighted((gradient){g[i], h[i]}, rows.weights[first + i]);
        g[i] = row.g;
        h[i] = row.h;
    }
}

/* The pass is copied, so that the compiler knows that no store changes it. */
PORTABLE void run_range(pass_kind kind, const loss_pass *source, int64_t first, int64_t end,
                        exact_sum *sum) {
    const loss_pass pass = *source;
    double terms[PASS_ITEMS];
    for (; first < end; first += PASS_ITEMS) {
        const int32_t count = (int32_t)min_i64(PASS_ITEMS, end - first);
        run_items(kind, &pass, first, count, terms);
        for (int32_t i = 0; pass_has_terms(kind) && i < count; i++)
            exact_add(sum, terms[i]);
    }
}

#define DEFINE_PASS(unused, kind, name)                                                            \
    static void name(const loss_pass *pass, int64_t first, int64_t end, exact_sum *sum) {          \
        run_range(kind, pass, first, end, sum);                                                    \
    }
FOR_EACH_PASS(DEFINE_PASS, )

static void run_pass(const loss_pass *pass, int64_t first, int64_t end, exact_sum *sum) {
#define LIST_PASS(unused, kind, name) [kind] = (name),
    static void (*const passes[PASS_KINDS])(const loss_pass *, int64_t, int64_t,
                                            exact_sum *) = {FOR_EACH_PASS(LIST_PASS, )};
    note_path(PATH_VECTOR_TRAINING);
    passes[pass->kind](pass, first, end, sum);
}

/* In a short query, each entry's place is found by counting those before it, which vectorises. */
static void sort_query(uint64_t *entries, uint64_t *spare, int32_t count) {
    enum { SHORT = 128, LANES = 16 };
    if (count > SHORT || !takes_path(PATH_SHORT_QUERIES)) {
        sort_by_high_half(entries, spare, count);
        return;
    }
    int32_t keys[SHORT] = {0}, places[SHORT] = {0};
    for (int32_t i = 0; i < count; i++) {
        spare[i] = entries[i];
        keys[i] = (int32_t)((uint32_t)(entries[i] >> 32) ^ 0x80000000U);
    }
    const int32_t padded = (count + LANES - 1) / LANES * LANES;
    for (int32_t other = 0; other < count; other++)
        for (int32_t i = 0; i < padded; i++)
            places[i] += (keys[other] < keys[i]) | ((keys[other] == keys[i]) & (other < i));
    for (int32_t i = 0; i < count; i++)
        entries[places[i]] = spare[i];
}

PORTABLE void try_rows(const trial_pass *source, bool curved, int64_t first, int32_t count,
                       int64_t *own, bool share) {
    trial_pass pass = *source;
    pass.loss.curved = curved;
    for (int64_t row = first; row < first + count; row++) {
        const int64_t leaf = (int64_t)pass.leaf_of[row];
        const float *trials = pass.room.trials + leaf * TRIALS;
        const float error = pass.room.errors[row], units = row_units(&pass, row);
        int64_t *sums = (leaf < OWN_LEAVES ? own : pass.room.sums) + leaf * TRIALS;
        if (leaf >= OWN_LEAVES && share) {
            for (int k = 0; k < TRIALS; k++)
                __atomic_fetch_add(&sums[k], trial_term(pass.loss, error, trials[k], units),
                                   __ATOMIC_RELAXED);
            continue;
        }
#pragma GCC unroll 1 /* or it isn't vectorised */
        for (int k = 0; k < TRIALS; k++)
            sums[k] += trial_term(pass.loss, error, trials[k], units);
    }
}

static void sum_trials(const trial_pass *pass, int64_t first, int32_t count, int64_t *own,
                       bool share) {
    if (pass->loss.curved)
        try_rows(pass, true, first, count, own, share);
    else
        try_rows(pass, false, first, count, own, share);
}
