/* Says what an automatic training chose and what it scores: in the log, and in the model. */
#include "boost/automatic/automatic.h"

#include "params/table.h"

static void add_key(byte_buffer *text, const params *settings, const param *key) {
    buffer_format(text, "%s%s=", text->size > 0 ? " " : "", key->name);
    param_format(settings, key, text);
}

/* Those that differ from the user's. */
static void add_chosen_keys(byte_buffer *text, const automatic_job *job, int32_t index) {
    const params own =
        member_settings(&job->recipe->members[index], &job->settings, &job->start, job->rows.rows);
    for (const param *key = param_table; key < param_table + param_count; key++)
        if (key->size > 0 && param_shapes_model(key) &&
            param_digest(&own, key) != param_digest(&job->settings, key))
            add_key(text, &own, key);
}

static void add_member(byte_buffer *text, const automatic_job *job, const blend *weights,
                       const fit_group *parts, int32_t index) {
    int32_t copies = 0;
    const fit *last = NULL;
    for (int32_t i = 0; i < parts->count; i++)
        if (parts->fits[i]->member == index)
            last = parts->fits[i], copies++;
    if (!last || weights->weights[index] == 0)
        return;
    buffer_format(text, "weight %.2f for ", weights->weights[index]);
    if (copies > 1)
        buffer_format(text, "%d times ", copies);
    buffer_format(text, "%d rounds of", model_rounds(&last->trees));
    add_chosen_keys(text, job, index);
    if (last->statistics.count > 0)
        buffer_format(text, ", with the statistics of %d categorical column%s",
                      last->statistics.count, last->statistics.count > 1 ? "s" : "");
}

static gbt_status set_attribute(model *result, const char *name, byte_buffer *text) {
    buffer_append(text, "", 1);
    const gbt_status status =
        text->status == GBT_OK ? model_set_attribute(result, name, text->bytes) : text->status;
    memory_free(text->bytes);
    return status;
}

static void note_method(const automatic_job *job) {
    const train_request *request = job->request;
    if (!request->params->objective && !request->model_in)
        train_note(request, "chose objective=%s", job->start.objective->name);
    if (job->tried_folds == 0)
        train_note(request, "there is too little data to hold any out, so nothing was validated");
    else if (!job->folds)
        train_note(request, "chose this blend by the set \"%s\":", job->watched_name);
    else if (job->tried_folds == job->fold_count)
        train_note(request, "chose this blend by %d folds:", job->fold_count);
    else
        train_note(request, "chose this blend by holding out %.2g%% of the rows:",
                   100.0 * job->tried_folds / job->fold_count);
}

gbt_status describe_choices(const automatic_job *job, const blend *weights, const fit_group *parts,
                            model *result) {
    note_method(job);
    byte_buffer members = {0}, keys = {0};
    for (int32_t m = 0; m < weights->count; m++) {
        const int64_t start = members.size;
        add_member(&members, job, weights, parts, m);
        if (members.size == start || members.status != GBT_OK)
            continue;
        train_note(job->request, "  %.*s", (int)(members.size - start), members.bytes + start);
        buffer_add(&members, "\n");
    }
    if (job->tried_folds > 0)
        train_note(
            job->request, "expect %s %.4g on new rows; %s %.4g", job->watched.name, weights->score,
            job->rows.base_margins ? "the margins that it starts from have" : "a constant has",
            weights->constant_score);
    for (const param *key = param_table; key < param_table + param_count; key++)
        if (key->size > 0 && job->settings.given[key - param_table] && param_shapes_training(key) &&
            !param_is_foreign(key) && key->offset != offsetof(params, eval_train))
            add_key(&keys, &job->settings, key);
    const gbt_status status = set_attribute(result, "gbt_blend", &members);
    TRY(set_attribute(result, "gbt_parameters", &keys));
    return status;
}

static gbt_status fill_scores(const automatic_job *job, const model *result, arena *memory,
                              gbt_score *scores) {
    const score_plan *plan = &job->whole.scores;
    float *margins = NULL;
    for (const score_item *item = plan->items; item < plan->items + plan->count; item++) {
        const run_set *set = &job->whole.sets.items[item->set];
        if (item == plan->items || item->set != item[-1].set) {
            margins = first_margins(job, set->table, memory);
            TRY(margins ? add_margins(job, result, set->table, margins) : OUT_OF_MEMORY());
        }
        *scores = (gbt_score){set->name, item->metric->name, 0};
        TRY(score_margins(job, set->table, margins, item->metric, &scores++->value));
    }
    return GBT_OK;
}

gbt_status score_sets(const automatic_job *job, const model *result) {
    const train_request *request = job->request;
    const int32_t count = job->whole.scores.count;
    arena memory = {0};
    gbt_score *scores = ARENA_ARRAY(&memory, gbt_score, count);
    const gbt_status status = scores ? fill_scores(job, result, &memory, scores) : OUT_OF_MEMORY();
    if (status == GBT_OK && count > 0 && request->on_round)
        (void)request->on_round(request->context, model_rounds(result) - 1, scores, count);
    arena_free(&memory);
    return status;
}
