/* The boosting loop. */
#include "boost/train/trainer.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/memory_limit.h"
#include "model/model_file.h"
#include "params/table.h"

/* What the ranks are asked to do. */
typedef struct order {
    rank *ranks;
    rank_visitor *visit;
    void *context;
} order;

static gbt_status carry_out(void *context, communicator *comm) {
    const order *work = context;
    rank *own = &work->ranks[comm_local_rank(comm)];
    own->job.comm = comm;
    TRY(work->visit(own, work->context));
    return comm_wait_device(comm);
}

static gbt_status close_rank(void *ranks, communicator *comm, gbt_status outcome) {
    return rank_close((rank *)ranks + comm_local_rank(comm), outcome);
}

/* Keeps the message of the failure that led here. */
static void abandon_ranks(trainer *self) {
    char message[MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", failure_message());
    if (rank_threads_stop(&self->rank_threads) != GBT_OK)
        set_failure_message("%s", message);
}

static gbt_status check_alive(const trainer *self) {
    return self->rank_threads
               ? GBT_OK
               : FAIL(GBT_ERROR_ARGUMENT, "this trainer has failed; take its model, and "
                                          "continue that with a new one");
}

static const params *settings_of_run(const trainer *self) {
    return self->run.request->params;
}

gbt_status trainer_visit(trainer *self, rank_visitor *visit, void *context) {
    TRY(check_alive(self));
    return rank_threads_run(&self->rank_threads, carry_out, &(order){self->ranks, visit, context});
}

gbt_status trainer_conclude(trainer *self, gbt_status status, const char *step) {
    communicator *cluster = settings_of_run(self)->cluster;
    status = comm_conclude(cluster, status, step);
    if (cluster && status != GBT_OK)
        abandon_ranks(self);
    return status;
}

/* Fails on the workers whose `value` isn't that of the first. */
static gbt_status match_first_worker(const trainer *self, uint64_t value, const char *what) {
    uint64_t first = value;
    TRY(comm_broadcast(settings_of_run(self)->cluster, &first, sizeof first,
                       "comparing arguments"));
    return first == value ? GBT_OK
                          : FAIL(GBT_ERROR_ARGUMENT,
                                 "%s differs from worker 0's; give all workers the same", what);
}

static void note_score(trainer *self, double score) {
    if (note_round(&self->best, settings_of_run(self), model_rounds(&self->grown) - 1, score))
        dropout_note_best(&self->dropout);
}

static void collect_scores(trainer *self) {
    self->score_count = self->run.scores.count;
    for (int32_t i = 0; i < self->score_count; i++) {
        const score_item item = self->run.scores.items[i];
        self->scores[i] = (gbt_score){self->run.sets.items[item.set].name, item.metric->name,
                                      self->ranks[0].scores[i]};
    }
    if (self->run.scores.watched >= 0)
        note_score(self, self->scores[self->run.scores.watched].value);
}

gbt_status check_rounds_given(const params *settings, const char *user) {
    return params_is_set(settings, "effort")
               ? FAIL(GBT_ERROR_ARGUMENT, "%s doesn't take effort; set num_round in its place",
                      user)
               : GBT_OK;
}

gbt_status check_request(const train_request *request) {
    const params *settings = request->params;
    const model *input = request->model_in;
    if (input && settings->num_parallel_tree > 1 &&
        settings->num_parallel_tree != input->parallel_trees)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "num_parallel_tree=%d, but the model to continue has %d; leave it out",
                    settings->num_parallel_tree, input->parallel_trees);
    if (uses_dropout(settings) && settings->early_stopping_rounds > 0 && !settings->save_best)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "save_best=0 can't be combined with dropout, whose later rounds change the "
                    "weights of the best round's trees; leave it out");
    if (request->custom_metric && settings->early_stopping_rounds == 0)
        return FAIL(GBT_ERROR_ARGUMENT, "a custom metric drives early stopping, so set "
                                        "early_stopping_rounds");
    return GBT_OK;
}

static gbt_status start_ranks(trainer *self) {
    training_run *run = &self->run;
    self->ranks = ALLOCATE_ZEROED(rank, run->plan.ranks);
    self->scores = ALLOCATE(gbt_score, run->scores.count);
    if (!self->ranks || !self->scores)
        return OUT_OF_MEMORY();
    /* A GPU is current on one thread, so its rank can't follow a caller from thread to thread. */
    const rank_threads_plan plan = {.worker = plan_worker(&run->plan),
                                    .caller_leads =
                                        run->plan.gpus == 0 || !run->request->any_thread,
                                    .farewell = close_rank,
                                    .context = self->ranks};
    TRY(rank_threads_start(&self->rank_threads, &plan));
    run->taken_bytes = run->request->layout ? 0 : memory_taken();
    return trainer_visit(self, rank_open, run);
}

gbt_status trainer_open(trainer *self, const train_request *request) {
    *self =
        (trainer){.run = {.request = request, .result = &self->grown}, .started = clock_seconds()};
    TRY(check_request(request));
    TRY(run_prepare(&self->run));
    TRY(start_ranks(self));
    gpu_input_free(&self->run.input);
    self->boost_started = clock_seconds();
    if (uses_dropout(request->params))
        TRY(dropout_adopt(&self->dropout, &self->grown, 1));
    const score_plan *scores = &self->run.scores;
    self->best.higher_is_better = scores->watched >= 0
                                      ? scores->items[scores->watched].metric->higher_is_better
                                      : request->custom_is_higher;
    if (request->evaluate_only || (scores->watched >= 0 && self->run.first_round > 0)) {
        TRY(trainer_visit(self, rank_score, NULL));
        collect_scores(self);
    }
    return GBT_OK;
}

void trainer_free(trainer *self) {
    abandon_ranks(self);
    memory_free(self->ranks);
    memory_free(self->scores);
    dropout_free(&self->dropout);
    run_free(&self->run);
    model_free(&self->grown);
}

static gbt_status choose_dropped(trainer *self) {
    if (!uses_dropout(settings_of_run(self)))
        return GBT_OK;
    TRY(dropout_choose(&self->dropout, &self->grown, settings_of_run(self),
                       model_rounds(&self->grown)));
    self->dropped = true;
    return GBT_OK;
}

static gbt_status drop_trees(trainer *self) {
    if (self->dropped)
        return GBT_OK;
    TRY(choose_dropped(self));
    return self->dropout.count > 0 ? trainer_visit(self, rank_drop_trees, &self->dropout) : GBT_OK;
}

static gbt_status change_model(trainer *self, gbt_status (*change)(trainer *self)) {
    if (self->model_lock)
        pthread_mutex_lock(self->model_lock);
    const gbt_status status = change(self);
    if (self->model_lock)
        pthread_mutex_unlock(self->model_lock);
    return status;
}

/* Nothing may fail once the margins hold a round, so its memory is found first. */
static gbt_status reserve_round(trainer *self) {
    model *grown = &self->grown;
    if (model_rounds(grown) == INT32_MAX)
        return FAIL(GBT_ERROR_ARGUMENT, "a model can't have over %d rounds", INT32_MAX);
    int64_t trees = grown->tree_count + model_round_trees(grown);
    if (uses_dropout(settings_of_run(self)))
        TRY(dropout_reserve(&self->dropout, trees));
    return RESERVE(grown->trees, grown->tree_capacity, trees);
}

static gbt_status keep_round(trainer *self) {
    rank *leader = &self->ranks[0];
    for (int64_t t = 0; t < leader->tree_count; t++) {
        tree taken = leader->trees[t];
        leader->trees[t] = (tree){0};
        TRY(model_add_tree(&self->grown, taken));
    }
    self->rounds++;
    if (!self->dropped)
        return GBT_OK;
    self->dropped = false;
    dropout_settle(&self->dropout);
    return dropout_adopt(&self->dropout, &self->grown, self->dropout.new_weight);
}

static gbt_status keep_round_and_scores(trainer *self) {
    TRY(keep_round(self));
    collect_scores(self);
    return GBT_OK;
}

static gbt_status keep_replayed_round(trainer *self) {
    self->replayed++;
    return keep_round_and_scores(self);
}

static gbt_status end_round(trainer *self, gbt_status (*keep)(trainer *self)) {
    const train_request *request = self->run.request;
    TRY(change_model(self, keep));
    if (request->on_round)
        self->interrupted = !request->on_round(request->context, model_rounds(&self->grown) - 1,
                                               self->scores, self->score_count);
    return GBT_OK;
}

typedef struct round_order {
    const trainer *loop;
    const caller_gradients *given;
} round_order;

static gbt_status boost_rank(rank *own, void *context) {
    const round_order *work = context;
    const int32_t round = model_rounds(&work->loop->grown);
    TRY(work->given ? send_gradients(own, *work->given) : prepare_gradients(own, round));
    if (work->given)
        TRY(comm_confirm(own->job.comm, "taking the gradients"));
    TRY(rank_grow_round(own, round, &work->loop->dropout, !work->given));
    TRY(rank_score(own, NULL));
    return comm_confirm(own->job.comm, "keeping a round");
}

gbt_status trainer_boost(trainer *self, const caller_gradients *given) {
    if (given)
        TRY(check_gradients(&self->run, *given));
    TRY(change_model(self, reserve_round));
    self->given_gradients = given;
    TRY(drop_trees(self));
    dropout_normalize(&self->dropout, settings_of_run(self));
    TRY(trainer_visit(self, boost_rank, &(round_order){self, given}));
    return end_round(self, keep_round_and_scores);
}

gbt_status trainer_replay(trainer *self) {
    TRY(choose_dropped(self));
    dropout_normalize(&self->dropout, settings_of_run(self));
    return end_round(self, keep_replayed_round);
}

typedef struct explaining {
    const trainer *loop;
    byte_buffer line; /* the first rank's */
} explaining;

static gbt_status explain_no_split(rank *own, void *context) {
    explaining *work = context;
    const int32_t round = model_rounds(&work->loop->grown) - 1;
    byte_buffer unread = {0};
    if (!work->loop->given_gradients)
        TRY(prepare_gradients(own, round));
    const gbt_status status = grow_explain_no_split(
        &own->job, own->device, round, own == work->loop->ranks ? &work->line : &unread);
    memory_free(unread.bytes);
    return status;
}

bool trainer_has_split(const trainer *self) {
    const model *grown = &self->grown;
    for (int64_t t = grown->tree_count - self->rounds * model_round_trees(grown);
         t < grown->tree_count; t++)
        if (grown->trees[t].node_count > 1)
            return true;
    return false;
}

gbt_status trainer_explain_no_split(trainer *self, gbt_line_callback *on_note, void *context) {
    if (self->rounds == 0 || self->explained || trainer_has_split(self))
        return GBT_OK;
    self->explained = true;
    explaining work = {.loop = self};
    buffer_add(&work.line, "notice: no tree could split: ");
    gbt_status status = trainer_visit(self, explain_no_split, &work);
    buffer_append(&work.line, "", 1);
    if (status == GBT_OK && work.line.status != GBT_OK)
        status = OUT_OF_MEMORY();
    if (status == GBT_OK && on_note)
        on_note(context, work.line.bytes);
    memory_free(work.line.bytes);
    return status;
}

gbt_status trainer_share_stop(trainer *self) {
    return comm_any(settings_of_run(self)->cluster, &self->interrupted, "ending a round");
}

bool trainer_is_complete(const trainer *self) {
    const params *settings = settings_of_run(self);
    return self->rounds >= settings->num_round || patience_is_over(&self->best, settings);
}

bool trainer_is_done(const trainer *self) {
    return !self->rank_threads || self->interrupted || trainer_is_complete(self);
}

int64_t trainer_set_rows(const trainer *self, int32_t set) {
    return set == 0 ? self->run.request->data->rows : self->run.sets.items[set].own.count;
}

gbt_status trainer_margins(trainer *self, int32_t set, float *margins) {
    if (set == 0) {
        TRY(check_training_rows(&self->run));
        TRY(drop_trees(self));
    }
    int64_t rows = trainer_set_rows(self, set);
    if (rows > self->run.sets.items[set].own.count)
        memset(margins, 0, (size_t)(rows * self->run.outputs) * sizeof *margins);
    return trainer_visit(self, fetch_margins, &(caller_margins){set, margins});
}

gbt_status trainer_note_score(trainer *self, double score) {
    int32_t round = model_rounds(&self->grown) - 1;
    if (!self->run.request->custom_metric)
        return FAIL(GBT_ERROR_ARGUMENT, "this trainer wasn't made to watch a custom metric");
    if (round < 0)
        return FAIL(GBT_ERROR_ARGUMENT, "there is no round to score yet");
    if (self->best.exists && self->best.latest == round)
        return FAIL(GBT_ERROR_ARGUMENT, "round %d has its score already", round);
    if (!isfinite(score))
        return FAIL(GBT_ERROR_DATA, "the score of round %d is not finite", round);
    TRY(match_first_worker(self, double_bits(score),
                           "the score, which must be that of all workers' rows,"));
    note_score(self, score);
    return GBT_OK;
}

static bool can_change(const char *name) {
    static const char *const keys[] = {
        "eta", "lambda", "alpha", "gamma", "min_child_weight", "max_delta_step", "num_round"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(keys[i], name) == 0)
            return true;
    return false;
}

gbt_status trainer_set(trainer *self, params *settings, const char *key, const char *value) {
    const param *found;
    TRY(check_alive(self));
    TRY(param_find(key, &found));
    if (!can_change(found->name))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s can't change between rounds; only eta, lambda, alpha, gamma, "
                    "min_child_weight, max_delta_step and num_round can. Continue the model with a "
                    "new trainer",
                    key);
    if (self->grown.objective->id == OBJECTIVE_POISSON &&
        strcmp(found->name, "max_delta_step") == 0)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "max_delta_step can't change between rounds, as it is part of count:poisson");
    TRY(match_first_worker(self, (uint64_t)(found - param_table), "the key"));
    TRY(params_set(settings, key, value));
    TRY(match_first_worker(self, param_digest(settings, found), key));
    for (int32_t r = 0; r < self->run.plan.ranks; r++)
        rank_update_rules(&self->ranks[r]);
    return GBT_OK;
}

/* Returns the rounds that the model is to keep. */
static int32_t mark_best(const trainer *self, model *result) {
    result->stopped_early = self->best.exists;
    result->best_iteration = self->best.round;
    result->best_score = self->best.score;
    return self->best.exists && settings_of_run(self)->save_best ? self->best.round + 1
                                                                 : model_rounds(result);
}

static void finish_model(const trainer *self, model *result) {
    model_truncate(result, mark_best(self, result));
    dropout_fold(&self->dropout, self->best.exists, result);
}

void trainer_take_model(trainer *self, model *result) {
    *result = self->grown;
    self->grown = (model){0};
    finish_model(self, result);
}

/* Only dropout changes the trees themselves. */
gbt_status trainer_save_model(const trainer *self, const char *path) {
    model so_far = self->grown;
    if (!uses_dropout(settings_of_run(self))) {
        so_far.tree_count = mark_best(self, &so_far) * model_round_trees(&so_far);
        return model_save(&so_far, path);
    }
    gbt_status status = trainer_copy_model(self, &so_far);
    if (status == GBT_OK)
        status = model_save(&so_far, path);
    model_free(&so_far);
    return status;
}

gbt_status trainer_copy_model(const trainer *self, model *result) {
    TRY(model_copy(&self->grown, result));
    finish_model(self, result);
    return GBT_OK;
}

gbt_status trainer_finish(trainer *self, model *result, gbt_training_summary *summary) {
    *result = (model){0};
    const communicator *comm = self->ranks[0].job.comm;
    const traffic sent = comm_traffic(comm);
    *summary = (gbt_training_summary){.rounds = self->rounds,
                                      .resumed_rounds = self->replayed,
                                      .ranks = comm_size(comm),
                                      .train_rows = self->run.sets.items[0].table->rows,
                                      .held_out_rows = self->run.sets.held_out.rows,
                                      .bin_seconds = self->boost_started - self->started,
                                      .collective_calls = sent.calls,
                                      .collective_bytes = sent.bytes,
                                      .collective_seconds = sent.seconds};
    TRY(rank_threads_stop(&self->rank_threads));
    trainer_take_model(self, result);
    summary->boost_seconds = clock_seconds() - self->boost_started;
    return GBT_OK;
}
