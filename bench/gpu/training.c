/* Times one training. */
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "bench.h"

typedef struct round_clock {
    double first, last; /* the ends of those rounds */
} round_clock;

static bool note_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)scores, (void)count;
    round_clock *clock = context;
    clock->last = clock_seconds();
    if (round == 0)
        clock->first = clock->last;
    return clock->last - clock->first < options.seconds;
}

static void set_number(const char *key, int value) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    check(gbt_params_set(options.params, key, text));
}

static uint64_t hash_of(const gbt_model *model) {
    int64_t size;
    check(gbt_model_to_json(model, NULL, 0, &size));
    char *text = allocate(size, 1);
    check(gbt_model_to_json(model, text, size, &size));
    const uint64_t hash = XXH3_64bits(text, (size_t)size);
    free(text);
    return hash;
}

timed_run train_timed(const workload *work, training_plan plan) {
    check(gbt_params_set(options.params, "objective", work->kind->objective));
    check(gbt_params_set(options.params, "device", plan.device ? plan.device : options.device));
    check(gbt_params_set(options.params, "grow_policy", plan.leaves ? "lossguide" : "depthwise"));
    set_number("num_round", plan.rounds);
    set_number("max_depth", plan.depth);
    set_number("max_leaves", plan.leaves);
    round_clock clock = {0};
    const gbt_training training = {.params = options.params,
                                   .data = plan.data ? plan.data : work->data,
                                   .on_round = note_round,
                                   .context = &clock};
    gbt_model *model;
    gbt_training_summary summary;
    check(gbt_train(&training, &model, &summary));
    const double each = summary.rounds > 1
                            ? (clock.last - clock.first) / (double)(summary.rounds - 1)
                            : summary.boost_seconds;
    return (timed_run){model, summary.rounds, summary.bin_seconds, summary.boost_seconds,
                       each,  hash_of(model)};
}

timed_run time_training(const workload *work, training_plan plan) {
    timed_run run = train_timed(work, plan);
    gbt_model_free(run.model);
    run.model = NULL;
    return run;
}
