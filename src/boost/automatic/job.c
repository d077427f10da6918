/* Prepares an automatic training: its objective, its rows, and what scores the members. */
#include "boost/automatic/automatic.h"

#include "base/memory_limit.h"

static bool has_labels_of_two_classes(const table *data) {
    const int64_t count = data->labels ? data->rows * label_columns_of(data) : 0;
    for (int64_t at = 0; at < count; at++)
        if (data->labels[at] != 0 && data->labels[at] != 1)
            return false;
    return true;
}

/* Collective: unless the objective is set, takes texts and labels of 0 and 1 for classes. */
static gbt_status choose_objective(params *settings, const table *data) {
    if (settings->objective)
        return GBT_OK;
    bool other = !has_labels_of_two_classes(data);
    TRY(comm_any(settings->cluster, &other, "choosing the objective"));
    const bool many = data->schema.classes.count > 2 || settings->num_class > 1;
    if (other && !many)
        return GBT_OK;
    return params_set(settings, "objective", many ? "multi:softprob" : "binary:logistic");
}

/* Checks all that the user gave, as a training of no rounds would. */
static gbt_status prepare_whole(automatic_job *self) {
    const train_request *request = self->request;
    if (params_is_set(request->params, "num_round"))
        return FAIL(GBT_ERROR_ARGUMENT, "effort has gbt choose the rounds, and num_round sets "
                                        "them; leave one of the two out");
    if (request->model_period > 0 || request->params->checkpoint)
        return FAIL(GBT_ERROR_ARGUMENT, "%s needs num_round, and can't be combined with effort",
                    request->model_period > 0 ? "save_period" : "checkpoint");
    self->settings = *request->params;
    if (!request->model_in)
        TRY(choose_objective(&self->settings, request->data));
    self->checked = self->settings;
    self->checked.early_stopping_rounds =
        request->valid_count > 0 || self->settings.valid_fraction > 0;
    self->checked.disable_default_eval_metric = false;
    self->whole_request = *request;
    self->whole_request.params = &self->checked;
    self->whole_request.prepares_only = true;
    self->whole = (training_run){.request = &self->whole_request, .result = &self->start};
    TRY(check_request(&self->whole_request));
    return run_prepare(&self->whole);
}

/* The members always train on bins, so that a cache gives the same model as its text. */
static gbt_status bin_rows(automatic_job *self) {
    self->rows = *self->whole.sets.given;
    if (table_bins_of(&self->rows)) {
        TRY(run_find_layout(&self->whole));
    } else {
        TRY(bin_table(&self->rows, &self->settings, false, &self->binned));
        self->rows.source = self->binned.source;
    }
    self->bins = table_bins_of(&self->rows);
    const train_request *request = self->request;
    for (int32_t v = 0; v < request->valid_count; v++)
        TRY(check_bins_validate(request->valid[v].table, request->valid[v].name,
                                &self->bins->layout));
    return GBT_OK;
}

/* The members know nothing of a model that is continued but the margins that it gives. */
static gbt_status start_from_model(automatic_job *self, const table *values, table *rows) {
    if (self->start.tree_count == 0)
        return GBT_OK;
    float *margins = first_margins(self, values, &self->memory);
    TRY(margins ? add_margins(self, &self->start, values, margins) : OUT_OF_MEMORY());
    rows->base_margins = margins;
    rows->margin_columns = self->start.outputs;
    return GBT_OK;
}

static gbt_status divide_rows(automatic_job *self) {
    uint16_t *parts = NULL;
    if (self->settings.valid_fraction > 0) {
        parts = ARENA_ARRAY(&self->memory, uint16_t, self->rows.rows);
        TRY(parts ? folds_hold_out(&self->rows, self->start.objective, &self->settings, parts)
                  : OUT_OF_MEMORY());
    } else if (!table_has_weightless_rows(&self->rows)) {
        return GBT_OK;
    }
    self->undivided = self->rows;
    TRY(fold_select(&self->undivided, parts, 1, &self->kept, &self->held_out));
    self->rows = self->kept;
    return GBT_OK;
}

static gbt_status watch_set(automatic_job *self) {
    const score_item *item = &self->whole.scores.items[self->whole.scores.watched];
    const run_set *set = &self->whole.sets.items[item->set];
    self->watched = *item->metric;
    self->watched_name = set->name;
    self->tried_folds = 1;
    if (set->table == &self->whole.sets.held_out) {
        self->watched_set = self->held_out;
        return GBT_OK;
    }
    self->watched_set = *set->table;
    return start_from_model(self, set->table, &self->watched_set);
}

/* Each fold must be able to have a score, for which these need an event or both classes. */
static int64_t most_folds(const automatic_job *self) {
    const table *data = &self->rows;
    const int64_t units = data->queries ? data->queries : data->rows;
    const metric_id id = self->watched.id;
    if (id != METRIC_COX && id != METRIC_AUC && id != METRIC_AUCPR)
        return units;
    int64_t positive = 0;
    for (int64_t row = 0; row < data->rows; row++)
        positive += data->labels[row] > 0;
    return min_i64(units, id == METRIC_COX ? positive : min_i64(positive, data->rows - positive));
}

static gbt_status watch_folds(automatic_job *self) {
    const params *given = &self->settings;
    const metric_list *metrics = &given->eval_metric;
    self->watched = given->early_stopping_metric.name[0] ? given->early_stopping_metric
                    : metrics->count > 0                 ? metrics->items[metrics->count - 1]
                                         : default_metric(self->start.objective, &self->start.loss);
    self->watched_name = "held out";
    const int64_t rows = self->rows.rows, wanted = self->recipe->scored_rows;
    params dealing = *given;
    dealing.objective = self->start.objective;
    if (!params_is_set(given, "nfold"))
        dealing.nfold = (int32_t)min_i64(
            min_i64(max_i64(self->recipe->folds, rows / wanted), most_folds(self)), 100);
    if (dealing.nfold < 2)
        return GBT_OK;
    self->fold_count = dealing.nfold;
    self->tried_folds = (int32_t)min_i64(
        params_is_set(given, "nfold") ? dealing.nfold
                                      : max_i64((wanted * dealing.nfold + rows / 2) / rows, 1),
        min_i32(dealing.nfold, MOST_FOLDS));
    self->folds = ARENA_ARRAY(&self->memory, uint16_t, rows);
    return self->folds ? folds_deal(&self->rows, &dealing, self->folds) : OUT_OF_MEMORY();
}

gbt_status automatic_open(automatic_job *self, const train_request *request) {
    self->request = request;
    self->recipe = recipe_for(request->params);
    TRY(prepare_whole(self));
    TRY(bin_rows(self));
    TRY(start_from_model(self, self->whole.sets.given, &self->rows));
    TRY(divide_rows(self));
    TRY(self->whole.scores.watched >= 0 ? watch_set(self) : watch_folds(self));
    self->shared_bytes =
        max_i64(memory_taken(), table_bytes(request->data) + table_bytes(&self->binned) +
                                    self->whole.sets.memory.asked + self->memory.asked);
    return GBT_OK;
}

void automatic_free(automatic_job *self) {
    table_free(&self->kept);
    table_free(&self->held_out);
    table_free(&self->binned);
    run_free(&self->whole);
    model_free(&self->start);
    arena_free(&self->memory);
}

gbt_status automatic_report(automatic_job *self, double share, double progress) {
    const train_request *request = self->request;
    if (request->on_progress)
        self->interrupted |= !request->on_progress(request->context, self->done + share * progress);
    return comm_any(self->settings.cluster, &self->interrupted, "ending a round");
}
