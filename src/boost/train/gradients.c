/* The passes that give a round its gradients. */
#include "boost/train/loss_runner.h"
#include "boost/train/run.h"

static gbt_status store_lambdas(loss_runner *runner, const training_run *run, int32_t round) {
    const run_set *set = &run->sets.items[0];
    loss_pass *pass = &runner->pass;
    pass->scale = (double)set->table->queries / set->query_weight;
    pass->pairs =
        (pair_source){(uint64_t)run->request->params->seed, (uint32_t)round, pass->order.first_row};
    TRY(order_queries(runner));
    TRY(pass_over_queries(runner, PASS_LIST_QUERIES));
    TRY(pass->settings.lambdarank_pair_method == PAIRS_TOPK
            ? pass_over_rows(runner, PASS_LEADING_PAIRS)
            : pass_over_queries(runner, PASS_RANDOM_PAIRS));
    return pass_over_queries(runner, PASS_FINISH_QUERIES);
}

static gbt_status store_outputs(loss_runner *runner, const training_job *job,
                                const training_run *run) {
    const objective *task = &objectives[run->objective];
    loss_pass *pass = &runner->pass;
    pass->positive = positive_weight(task->id, &pass->settings);
    if (task->link != LINK_SORTED) /* whose margins learn apart, and unsorted */
        TRY(link_outputs(runner));
    for (; job->loss.stored_gradients && pass->output < run->outputs; pass->output++) {
        if (task->gradients == GRADIENTS_WITH_SPREAD) {
            double terms;
            TRY(pass_over_rows(runner, PASS_SPREAD_TERMS));
            TRY(collect_terms(runner, &terms));
            pass->scale = spread_of(terms / run->sets.items[0].weight);
        }
        TRY(pass_over_rows(runner, PASS_GRADIENTS));
    }
    return GBT_OK;
}

gbt_status prepare_gradients(const training_job *job, backend *device, const training_run *run,
                             int32_t round) {
    loss_runner runner = runner_for(job, device, 0);
    switch (objectives[run->objective].gradients) {
    case GRADIENTS_OF_PAIRS:
        return store_lambdas(&runner, run, round);
    case GRADIENTS_OF_RISK_SETS:
        TRY(sum_risks(&runner, true));
        return pass_over_rows(&runner, PASS_COX_GRADIENTS);
    case GRADIENTS_OF_ROWS:
    case GRADIENTS_WITH_SPREAD:
    case GRADIENTS_OF_INTERVALS:
        break;
    }
    return store_outputs(&runner, job, run);
}
