/* Times one training. */
#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"
#include "bench.h"

typedef struct round_notes {
    double first, last; /* the ends of those rounds */
    double limit;       /* of the seconds between them */
    uint64_t scores;    /* their hash */
} round_notes;

static bool note_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    round_notes *notes = context;
    notes->last = clock_seconds();
    if (round == 0)
        notes->first = notes->last;
    for (int64_t i = 0; i < count; i++)
        notes->scores = XXH3_64bits_withSeed(&scores[i].value, sizeof(double), notes->scores);
    return notes->last - notes->first < notes->limit;
}

static void set_number(const char *key, int value) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    check(gbt_params_set(options.params, key, text));
}

static uint64_t hash_of(const gbt_model *model, uint64_t seed) {
    int64_t size;
    check(gbt_model_to_json(model, NULL, 0, &size));
    char *text = allocate(size, 1);
    check(gbt_model_to_json(model, text, size, &size));
    const uint64_t hash = XXH3_64bits_withSeed(text, (size_t)size, seed);
    free(text);
    return hash;
}

timed_run train_timed(const workload *work, training_plan plan) {
    check(gbt_params_set(options.params, "objective", work->kind->objective));
    check(gbt_params_set(options.params, "device", plan.device ? plan.device : options.device));
    check(gbt_params_set(options.params, "grow_policy", plan.leaves ? "lossguide" : "depthwise"));
    check(gbt_params_set(options.params, "eval_metric", work->kind->metric));
    set_number("nthread", plan.threads ? plan.threads : options.threads);
    set_number("num_round", plan.rounds);
    set_number("max_depth", plan.depth);
    set_number("max_leaves", plan.leaves);
    round_notes notes = {.limit = plan.whole ? INFINITY : options.seconds};
    const gbt_training training = {.params = options.params,
                                   .data = plan.data ? plan.data : work->data,
                                   .valid = &(gbt_validation){"valid", work->valid},
                                   .valid_count = work->valid != NULL,
                                   .on_round = note_round,
                                   .context = &notes};
    gbt_model *model;
    gbt_training_summary summary;
    check(gbt_train(&training, &model, &summary));
    const double each = summary.rounds > 1
                            ? (notes.last - notes.first) / (double)(summary.rounds - 1)
                            : summary.boost_seconds;
    return (timed_run){model,
                       summary.rounds,
                       summary.bin_seconds,
                       summary.boost_seconds,
                       each,
                       hash_of(model, notes.scores)};
}

timed_run time_training(const workload *work, training_plan plan) {
    timed_run run = train_timed(work, plan);
    gbt_model_free(run.model);
    run.model = NULL;
    return run;
}

void warm_up(const char *device) {
    workload work = workload_make(&shapes[0], 0);
    (void)time_training(&work, (training_plan){.rounds = 1, .depth = 1, .device = device});
    workload_free(&work);
}
