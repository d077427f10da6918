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
                    "%s has other %s than expected; read it like the training set, or for the "
                    "model to continue",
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

enum { DROPPED, KEPT, HELD_OUT };

/* Rows of weight zero don't count as positions, so they don't even change which rows are chosen. */
static gbt_status mark_rows(const params *settings, const table *data, uint8_t *marks) {
    int64_t units = 0;
    for (int64_t row = 0; row < data->rows; row++)
        marks[row] = row_weight(data->weights, row) > 0 ? KEPT : DROPPED;
    if (settings->valid_fraction == 0)
        return GBT_OK;
    for (int64_t unit = 0; unit < unit_count(data); unit++)
        units += marks[unit_start(data, unit)] == KEPT;
    if (units < 2)
        return FAIL(GBT_ERROR_DATA, "valid_fraction needs at least two %s",
                    data->queries ? "queries" : "rows");
    const int64_t held =
        max_i64(1, min_i64(units - 1, llround(settings->valid_fraction * (double)units)));
    for (int64_t k = 0, unit = -1, position = -1; k < held; k++) {
        int64_t chosen = sample_member((uint64_t)settings->seed, RANDOM_HOLD_OUT, units, held, k);
        while (position < chosen)
            position += marks[unit_start(data, ++unit)] != DROPPED;
        int64_t first = unit_start(data, unit), rows = unit_start(data, unit + 1) - first;
        memset(marks + first, HELD_OUT, (size_t)rows);
    }
    return GBT_OK;
}

static gbt_status select_parts(const params *settings, run_sets *sets, uint8_t *marks) {
    TRY(mark_rows(settings, sets->given, marks));
    TRY(table_select(sets->given, marks, KEPT, &sets->kept));
    return settings->valid_fraction > 0
               ? table_select(sets->given, marks, HELD_OUT, &sets->held_out)
               : GBT_OK;
}

static gbt_status divide_rows(const params *settings, run_sets *sets) {
    if (settings->valid_fraction == 0 && !table_has_weightless_rows(sets->given))
        return add_set(sets, "train", sets->given);
    uint8_t *marks = ALLOCATE(uint8_t, sets->given->rows);
    gbt_status status = marks ? select_parts(settings, sets, marks) : OUT_OF_MEMORY();
    memory_free(marks);
    TRY(status);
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
    return GBT_OK;
}

gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets) {
    TRY(check_table(start, sets->given, title_of(request, 0).text));
    TRY(request->evaluate_only ? add_set(sets, "test", sets->given)
                               : divide_rows(request->params, sets));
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

gbt_status set_order_times(run_sets *sets, run_set *set) {
    if (set->times)
        return GBT_OK;
    set->times = ARENA_ARRAY(&sets->memory, time_place, set->table->rows);
    set->event_ends = ARENA_ARRAY(&sets->memory, int32_t, set->table->rows);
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
