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

static gbt_status store_output(loss_runner *runner, const run_set *set) {
    const objective_id id = runner->pass.rows.objective;
    if (id == OBJECTIVE_ABSOLUTE_ERROR || id == OBJECTIVE_QUANTILE) {
        double terms;
        TRY(pass_over_rows(runner, PASS_SPREAD_TERMS));
        TRY(collect_terms(runner, &terms));
        runner->pass.scale = spread_of(terms / set->weight);
    }
    return pass_over_rows(runner, PASS_GRADIENTS);
}

gbt_status prepare_gradients(const training_job *job, backend *device, const training_run *run,
                             int32_t round) {
    loss_runner runner = runner_for(job, device, 0);
    if (objectives[run->objective].labels == LABELS_RELEVANCE)
        return store_lambdas(&runner, run, round);
    if (run->objective == OBJECTIVE_COX) {
        TRY(sum_risks(&runner, true));
        return pass_over_rows(&runner, PASS_COX_GRADIENTS);
    }
    if (run->objective != OBJECTIVE_QUANTILE) /* whose margins learn apart, and unsorted */
        TRY(link_outputs(&runner));
    for (; job->loss.stored_gradients && runner.pass.output < run->outputs; runner.pass.output++)
        TRY(store_output(&runner, &run->sets.items[0]));
    return GBT_OK;
}
