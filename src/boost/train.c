/* Prepares a training run, starts its ranks and finishes the model. */
#include "boost/train.h"

#include "base/clock.h"
#include "boost/rank_loop.h"

static void record_best(const training_run *run, model *result) {
    result->stopped_early = run->best.exists;
    result->best_iteration = run->best.round;
    result->best_score = run->best.score;
    if (run->best.exists && run->request->params->save_best)
        model_truncate(result, run->best.round + 1);
}

gbt_status train(const train_request *request, model *result, train_summary *summary) {
    double started = clock_seconds();
    *result = (model){0};
    training_run run = {.request = request, .result = result};
    gbt_status status = run_prepare(&run);
    if (status == GBT_OK)
        status = run_ranks(run.plan.ranks, request->params->timeout, boost_on_rank, &run);
    if (status == GBT_OK) {
        record_best(&run, result);
        *summary = (train_summary){.rounds = run.rounds,
                                   .ranks = run.plan.ranks,
                                   .train_rows = run.sets.items[0].table->rows,
                                   .held_out_rows = run.sets.held_out.rows,
                                   .bin_seconds = run.boost_started - started,
                                   .boost_seconds = clock_seconds() - run.boost_started};
    }
    run_free(&run);
    return status;
}
