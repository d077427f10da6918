/* Checks and divides the tables of a training run. */
#include "boost/sets.h"

#include <stdio.h>

#include "base/exact_sum.h"
#include "base/random.h"
#include "loss/labels.h"

static gbt_status check_features(const schema *expected, const table *data, const char *name) {
    const schema *own = &data->schema;
    if (!data->row_start && own->features != expected->features)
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
    return check_features(&start->schema, data, name);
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
    sets->items[sets->count++] = (run_set){.name = name,
                                           .table = data,
                                           .weight = total_weight(data),
                                           .query_weight = exact_value(&queries),
                                           .margins = data->base_margins};
    return GBT_OK;
}

enum { DROPPED, KEPT, HELD_OUT };

/* Rows are held out by the query, or one by one if there are none. */
static int64_t unit_start(const table *data, int64_t unit) {
    return data->queries ? data->query_start[unit] : unit;
}

/* Rows of weight zero don't count as positions, so they don't even change which rows are chosen. */
static gbt_status mark_rows(const params *settings, const table *data, uint8_t *marks,
                            int64_t *kept) {
    int64_t units = 0;
    *kept = 0;
    for (int64_t row = 0; row < data->rows; row++) {
        marks[row] = row_weight(data->weights, row) > 0 ? KEPT : DROPPED;
        *kept += marks[row] == KEPT;
    }
    if (settings->valid_fraction == 0)
        return GBT_OK;
    for (int64_t unit = 0; unit < (data->queries ? data->queries : data->rows); unit++)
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
        *kept -= rows;
    }
    return GBT_OK;
}

static gbt_status divide_rows(const train_request *request, run_sets *sets) {
    const table *data = request->data;
    uint8_t *marks = ARENA_ARRAY(&sets->memory, uint8_t, data->rows);
    if (!marks)
        return OUT_OF_MEMORY();
    int64_t kept;
    TRY(mark_rows(request->params, data, marks, &kept));
    if (kept < data->rows)
        TRY(table_select(data, marks, KEPT, &sets->kept));
    if (request->params->valid_fraction > 0)
        TRY(table_select(data, marks, HELD_OUT, &sets->held_out));
    return add_set(sets, "train", kept < data->rows ? &sets->kept : data);
}

gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets) {
    *sets = (run_sets){0};
    sets->items = ARENA_ARRAY(&sets->memory, run_set, (int64_t)request->valid_count + 2);
    if (!sets->items)
        return OUT_OF_MEMORY();
    TRY(check_table(start, request->data,
                    request->evaluate_only ? "the data" : "the training set"));
    TRY(request->evaluate_only ? add_set(sets, "test", request->data) : divide_rows(request, sets));
    for (int32_t v = 0; v < request->valid_count; v++) {
        const named_table *valid = &request->valid[v];
        char name[256];
        (void)snprintf(name, sizeof name, "the validation set \"%s\"", valid->name);
        TRY(check_table(start, valid->table, name));
        if (request->params->eval_train && strcmp(valid->name, "train") == 0)
            return FAIL(GBT_ERROR_ARGUMENT, "eval_train makes a set named \"train\"; rename %s",
                        name);
        TRY(add_set(sets, valid->name, valid->table));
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
    table_free(&sets->kept);
    table_free(&sets->held_out);
    arena_free(&sets->memory);
}
