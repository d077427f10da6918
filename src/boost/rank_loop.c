/* One rank: bins its rows, opens its backend and boosts round by round. */
#include "boost/rank_loop.h"

#include "base/clock.h"
#include "data/bin_matrix.h"
#include "tree/grow.h"

typedef struct rank {
    training_run *run;
    bool leads; /* rank 0, which keeps the model and reports */
    training_job job;
    bin_matrix matrix;
    backend *device;
    tree *trees;         /* [outputs]: the current round's */
    round_score *scores; /* [scores.count] */
    best_round best;
    arena memory;
} rank;

static gbt_status open_rank(rank *self, communicator *comm) {
    const training_run *run = self->run;
    self->trees = ARENA_ZEROED(&self->memory, tree, run->outputs);
    self->scores = ARENA_ARRAY(&self->memory, round_score, run->scores.count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    self->job = (training_job){.place = place_rank(&run->plan, comm_rank(comm)),
                               .comm = comm,
                               .layout = &run->layout,
                               .matrix = &self->matrix};
    TRY(run_loss_job(run, comm, &self->memory, &self->job.loss));
    TRY(grow_configure(&self->job, run->request->params, &run->result->schema, &self->memory));
    int64_t nodes = (int64_t)self->job.most_nodes * run->outputs;
    int64_t set_words = self->job.list_size ? max_i32(self->job.list_size, MOST_BIT_SET_WORDS) : 0;
    self->job.walk =
        (walk_limits){1, run->outputs, nodes, 1 + nodes / 2 * set_words, run->layout.feature_count};
    TRY(bin_matrix_build(&run->layout, self->job.loss.sets[0].rows, self->job.place.threads,
                         &self->matrix));
    TRY(run->plan.ops->open(&self->job, &self->device));
    return grow_agree_on_pool(&self->job, self->device);
}

static gbt_status add_to_validation_sets(const rank *self) {
    forest round;
    gbt_status status = forest_build(&round, self->trees, self->job.loss.outputs, NULL);
    if (status == GBT_OK)
        status = self->device->ops->prediction->add_trees(self->device, &round, 1,
                                                          self->job.loss.set_count);
    forest_free(&round);
    return status;
}

static gbt_status grow_round(rank *self, int32_t round) {
    TRY(prepare_gradients(&self->job, self->device, self->run, round));
    for (int32_t k = 0; k < self->job.loss.outputs; k++)
        TRY(grow_tree(&self->job, self->device, (tree_request){round, k, 0, 1}, &self->trees[k]));
    if (self->job.loss.set_count > 1)
        TRY(add_to_validation_sets(self));
    for (int32_t k = 0; k < self->job.loss.outputs; k++) {
        tree grown = self->trees[k];
        self->trees[k] = (tree){0};
        if (self->leads)
            TRY(model_add_tree(self->run->result, grown));
        else
            tree_free(&grown);
    }
    return GBT_OK;
}

static gbt_status score_item_after(rank *self, int32_t index, int32_t round) {
    const training_run *run = self->run;
    const score_item item = run->scores.items[index];
    round_score *score = &self->scores[index];
    *score = (round_score){run->sets.items[item.set].name, item.metric->name, 0};
    TRY(measure(&self->job, self->device, &run->sets, item, &score->value));
    if (index == run->scores.watched)
        note_round(&self->best, run->request->params, item.metric, round, score->value);
    return GBT_OK;
}

static gbt_status boost(rank *self) {
    training_run *run = self->run;
    const train_request *request = run->request;
    if (run->scores.watched >= 0 && run->first_round > 0)
        TRY(score_item_after(self, run->scores.watched, run->first_round - 1));
    bool go_on = true;
    for (int32_t done = 0; go_on && done < request->params->num_round; done++) {
        int32_t round = run->first_round + done;
        TRY(grow_round(self, round));
        for (int32_t i = 0; i < run->scores.count; i++)
            TRY(score_item_after(self, i, round));
        if (self->leads)
            run->rounds = done + 1;
        if (self->leads && request->on_round)
            go_on = request->on_round(request->context, round, self->scores, run->scores.count);
        TRY(comm_broadcast(self->job.comm, &go_on, sizeof go_on, "ending a round"));
        go_on &= !patience_is_over(&self->best, request->params, round);
    }
    if (self->leads)
        run->best = self->best;
    return GBT_OK;
}

gbt_status boost_on_rank(void *context, communicator *comm) {
    rank self = {.run = context, .leads = comm_rank(comm) == 0};
    gbt_status status = open_rank(&self, comm);
    if (self.leads)
        self.run->boost_started = clock_seconds();
    if (status == GBT_OK)
        status = boost(&self);
    if (self.device)
        status = self.device->ops->close(self.device, status);
    for (int32_t k = 0; self.trees && k < self.run->outputs; k++)
        tree_free(&self.trees[k]);
    bin_matrix_free(&self.matrix);
    arena_free(&self.memory);
    return status;
}
