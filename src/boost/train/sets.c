/* Checks and divides the tables of a training run. */
#include "boost/train/run.h"

#include <stdio.h>

#include "loss/labels.h"

static gbt_status check_features(const schema *expected, const table *data, const char *name) {
    const schema *own = &data->schema;
    if (!table_is_sparse(data) && own->features != expected->features)
        return FAIL(GBT_ERROR_DATA, "%s has %d features, where %d are expected", name,
                    own->features, expected->features);
    const char *difference = names_conflict(&own->classes, &expected->classes)
                                 ? "classes"
                                 : schema_difference(own, expected);
    if (difference)
        return FAIL(GBT_ERROR_DATA,
                    "%s has other %s than expected; read validation sets like the training "
                    "set, and that for the model to continue",
                    name, difference);
    return GBT_OK;
}

static gbt_status check_table(const model *start, const table *data, const char *name) {
    if (data->rows == 0)
        return FAIL(GBT_ERROR_DATA, "%s has no rows", name);
    if (data->rows > INT32_MAX)
        return FAIL(GBT_ERROR_DATA, "%s has %lld rows, and the limit is %d", name,
                    (long long)data->rows, INT32_MAX);
    TRY(check_labels(start->objective, &start->loss, start->outputs, data, name));
    if (data->base_margins && max_i32(data->margin_columns, 1) != start->outputs)
        return FAIL(
            GBT_ERROR_DATA,
            "%s has %d base margins in a row, and the model has %d outputs; give one for each",
            name, max_i32(data->margin_columns, 1), start->outputs);
    if (total_weight(data) == 0)
        return FAIL(GBT_ERROR_DATA, "all weights of %s are zero", name);
    TRY(check_features(&start->schema, data, name));
    return check_bins_serve(data, start, false);
}

static gbt_status add_set(run_sets *sets, const char *name, const table *data) {
    for (int32_t s = 1; s < sets->count; s++)
        if (strcmp(sets->items[s].name, name) == 0)
            return FAIL(GBT_ERROR_ARGUMENT,
                        "two validation sets are named \"%s\"; rename one (valid_fraction makes "
                        "one named \"valid\")",
                        name);
    exact_sum queries = {0};
    for (int64_t q = 0; q < data->queries; q++)
        exact_add(&queries, row_weight(data->weights, data->query_start[q]));
    sets->items[sets->count++] =
        (run_set){.name = name,
                  .table = data,
                  .own = {.count = table_own_rows(data), .width = data->schema.features},
                  .weight = total_weight(data),
                  .query_weight = exact_value(&queries),
                  .margins = data->base_margins};
    return GBT_OK;
}

static gbt_status hold_out(const train_request *request, const objective *task, run_sets *sets) {
    uint16_t *folds = ALLOCATE(uint16_t, sets->given->rows);
    if (!folds)
        return OUT_OF_MEMORY();
    gbt_status status =
        folds_hold_out(sets->given, request->format_1 ? NULL : task, request->params, folds);
    if (status == GBT_OK)
        status = fold_select(sets->given, folds, 1, &sets->kept, &sets->held_out);
    memory_free(folds);
    return status;
}

static gbt_status divide_rows(const train_request *request, const objective *task, run_sets *sets) {
    const bool holds_out = request->params->valid_fraction > 0;
    if (!holds_out && !table_has_weightless_rows(sets->given))
        return add_set(sets, "train", sets->given);
    TRY(holds_out ? hold_out(request, task, sets)
                  : fold_select(sets->given, NULL, 0, &sets->kept, NULL));
    return add_set(sets, "train", &sets->kept);
}

typedef struct set_title {
    char text[256];
} set_title;

/* Of the request's table that is given at this place. */
static set_title title_of(const train_request *request, int32_t place) {
    set_title title;
    if (place > 0)
        (void)snprintf(title.text, sizeof title.text, "the validation set \"%s\"",
                       request->valid[place - 1].name);
    else
        (void)snprintf(title.text, sizeof title.text, "the %s",
                       request->evaluate_only ? "data" : "training set");
    return title;
}

gbt_status sets_join(const train_request *request, run_sets *sets) {
    sets->items = ARENA_ARRAY(&sets->memory, run_set, (int64_t)request->valid_count + 2);
    sets->given = ARENA_ARRAY(&sets->memory, table, (int64_t)request->valid_count + 1);
    if (sets->memory.failed)
        return OUT_OF_MEMORY();
    communicator *cluster = request->layout ? NULL : request->params->cluster;
    if (cluster)
        TRY(workers_agree(request));
    for (int32_t place = 0; place <= request->valid_count; place++)
        TRY(table_join(place ? request->valid[place - 1].table : request->data, cluster,
                       title_of(request, place).text, &sets->memory, &sets->given[place]));
    for (table *data = sets->given; request->format_1 && data <= sets->given + request->valid_count;
         data++)
        if (first_uneven_row(data))
            data->queries = 0; /* which its writer dropped */
    return GBT_OK;
}

gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets) {
    TRY(check_table(start, sets->given, title_of(request, 0).text));
    TRY(request->evaluate_only ? add_set(sets, "test", sets->given)
                               : divide_rows(request, start->objective, sets));
    for (int32_t place = 1; place <= request->valid_count; place++) {
        const char *name = request->valid[place - 1].name;
        const set_title title = title_of(request, place);
        TRY(check_table(start, &sets->given[place], title.text));
        if (request->params->eval_train && strcmp(name, "train") == 0)
            return FAIL(GBT_ERROR_ARGUMENT, "eval_train makes a set named \"train\"; rename %s",
                        title.text);
        TRY(add_set(sets, name, &sets->given[place]));
    }
    return sets->held_out.rows > 0 ? add_set(sets, "valid", &sets->held_out) : GBT_OK;
}

gbt_status set_use_queries(run_set *set, const char *user) {
    if (set->table->queries == 0)
        return FAIL(GBT_ERROR_DATA,
                    "%s needs queries, and the set \"%s\" has none; name their column with "
                    "group_column, or give them as qid: or in a .group file",
                    user, set->name);
    const int64_t row = first_uneven_row(set->table);
    if (row > 0)
        return FAIL(GBT_ERROR_DATA,
                    "%s weighs whole queries, but rows %lld and %lld of the set \"%s\" are in one "
                    "query and differ in weight; give them the same weight",
                    user, (long long)row - 1, (long long)row, set->name);
    set->uses_queries = true;
    return GBT_OK;
}

gbt_status set_order_times(run_sets *sets, run_set *set) {
    if (set->times)
        return GBT_OK;
    set->times = ARENA_ARRAY(&sets->memory, time_place, set->table->rows);
    set->event_ends = ARENA_ARRAY(&sets->memory, double, set->table->rows);
    if (sets->memory.failed)
        return OUT_OF_MEMORY();
    return order_times(set->table, set->times, set->event_ends);
}

void sets_free(run_sets *sets) {
    for (int32_t s = 0; s < sets->count; s++)
        row_buffer_free(&sets->items[s].room);
    table_free(&sets->kept);
    table_free(&sets->held_out);
    arena_free(&sets->memory);
}
