/* Reads a CSV file: takes the steps in order, and says what was understood. */
#include "io/csv/csv.h"

#include <stdio.h>

#include "base/memory.h"
#include "io/columns/categories.h"
#include "io/columns/labels.h"
#include "io/columns/queries.h"
#include "io/source/chunks.h"

static void forget_thread_stats(csv *self) {
    for (int t = 0; self->workers && t < self->owner->threads; t++) {
        csv_worker *own = &self->workers[t];
        for (int32_t f = 0; own->thread_stats && f < self->features; f++)
            column_stats_free(&own->thread_stats[f]);
        memory_free(own->thread_stats);
        memory_free(own->scratch);
        memory_free(own->unkept);
        *own = (csv_worker){0};
    }
    memory_free(self->texts);
    self->sums = NULL;
    self->texts = NULL;
    self->text_count = 0;
}

/* The sample can mislead: a column may turn to text, or a spare one get values, further down. The
 * plan is then corrected, and the file is parsed again. */
static gbt_status parse_as_planned(csv *self) {
    for (;;) {
        TRY(csv_parse(self));
        TRY(csv_sum_thread_stats(self));
        int64_t spare_filled = 0;
        for (int t = 0; t < self->owner->threads; t++)
            spare_filled += self->workers[t].spare_filled;
        TRY(share_sums(self->owner->params->cluster, &spare_filled, 1));
        bool again = spare_filled > 0;
        if (again)
            self->columns = self->width;
        else
            TRY(csv_judge_columns(self, &again));
        if (!again)
            return GBT_OK;
        forget_thread_stats(self);
        table_free(self->owner->result);
        TRY(csv_plan_training(self));
    }
}

static void check_grouping(csv *self, int32_t column) {
    if (self->grouped_line[column])
        input_fault(&self->owner->file, self->grouped_line[column],
                    "the marks in column %s seem to separate thousands; remove them, or if they "
                    "are decimal marks give all its numbers one",
                    csv_column_name(self, column).text);
}

static gbt_status check_decimal_marks(csv *self) {
    reading *owner = self->owner;
    enum { POINT, COMMA, MARKS };
    int64_t first[MARKS] = {INT64_MAX, INT64_MAX};
    for (int t = 0; t < owner->threads; t++) {
        first[POINT] = min_i64(first[POINT], owner->workers[t].numbers.point_line);
        first[COMMA] = min_i64(first[COMMA], owner->workers[t].numbers.comma_line);
    }
    TRY(share_least(owner->params->cluster, first, MARKS));
    self->mark = first[COMMA] < first[POINT] ? ',' : '.';
    if (first[POINT] < INT64_MAX && first[COMMA] < INT64_MAX)
        input_fault(&owner->file, max_i64(first[POINT], first[COMMA]),
                    "numbers have a point on %s and a comma on %s; use one decimal mark "
                    "throughout, and no thousands separators",
                    input_line_name(&owner->file, first[POINT]).text,
                    input_line_name(&owner->file, first[COMMA]).text);
    return GBT_OK;
}

static void check_groupings(csv *self) {
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (int32_t i = 0;
             role != ROLE_GROUP && csv_reads(self, role) && i < self->roles[role].count; i++)
            check_grouping(self, self->roles[role].items[i]);
    for (int32_t f = 0; f < self->features; f++)
        if (self->fields[f].kind == FIELD_NUMBER)
            check_grouping(self, self->fields[f].column);
}

static gbt_status record_layout(const csv *self) {
    schema *result = &self->owner->result->schema;
    result->features = self->features;
    result->layout = (file_layout){.columns = self->columns,
                                   .feature_columns = ALLOCATE(int32_t, self->features)};
    if (!result->layout.feature_columns)
        return OUT_OF_MEMORY();
    for (column_role role = 0; role < ROLE_COUNT; role++)
        TRY(column_list_extend(&result->layout.roles[role], &self->roles[role]));
    for (int32_t f = 0; f < self->features; f++)
        result->layout.feature_columns[f] = self->fields[f].column;
    for (int32_t column = 0, f = 0; self->names.count && column < self->columns; column++) {
        const char *name = self->names.items[column];
        TRY(string_list_add(&result->layout.names, name, strlen(name)));
        if (f < self->features && self->fields[f].column == column) {
            TRY(string_list_add(&result->names, name, strlen(name)));
            f++;
        }
    }
    return GBT_OK;
}

static gbt_status describe_categories(const csv *self) {
    string_list names = {0};
    gbt_status status = GBT_OK;
    for (int32_t f = 0; f < self->features && status == GBT_OK; f++)
        if (self->fields[f].kind == FIELD_TEXT)
            status = string_list_format(&names, "%s",
                                        csv_column_name(self, self->fields[f].column).text);
    if (status == GBT_OK && names.count > 0)
        status = NOTE(self->owner, "%lld categorical column%s: %s", (long long)names.count,
                      plural(names.count), list_briefly(&names).text);
    string_list_free(&names);
    return status;
}

/* Adds such a phrase as "label columns x, y". */
static gbt_status phrase_role(const csv *self, column_role role, string_list *phrases) {
    const column_list *columns = &self->roles[role];
    string_list names = {0};
    gbt_status status = GBT_OK;
    for (int32_t i = 0; i < columns->count && status == GBT_OK; i++)
        status = string_list_format(&names, "%s", csv_column_name(self, columns->items[i]).text);
    if (status == GBT_OK)
        status = string_list_format(phrases, "%s column%s %s", column_roles[role].noun,
                                    plural(columns->count), list_briefly(&names).text);
    string_list_free(&names);
    return status;
}

static gbt_status describe_roles(const csv *self) {
    char line[MESSAGE_SIZE] = "";
    string_list phrases = {0};
    gbt_status status = GBT_OK;
    for (column_role role = 0; role < ROLE_COUNT && status == GBT_OK; role++)
        if (csv_reads(self, role))
            status = phrase_role(self, role, &phrases);
    for (int64_t i = 0; i < phrases.count; i++) {
        size_t used = strlen(line);
        (void)snprintf(line + used, sizeof line - used, "%s%s", i ? ", " : "", phrases.items[i]);
    }
    string_list_free(&phrases);
    TRY(status);
    return *line ? NOTE(self->owner, "%s", line) : GBT_OK;
}

/* Says which of the training data's optional columns a later file lacks. */
static gbt_status describe_absence(const csv *self, column_role role) {
    const read_request *request = self->owner->request;
    if (!request->like || !request->objective || self->roles[role].count > 0 ||
        (!self->owner->keys[role] && request->like->layout.roles[role].count == 0))
        return GBT_OK;
    return NOTE(self->owner, "has no %s column", column_roles[role].noun);
}

static gbt_status describe(const csv *self) {
    reading *owner = self->owner;
    const long long rows = job_rows(owner), missing = self->missing;
    if (owner->request->typed) /* whose numbers haven't been looked at */
        TRY(NOTE(owner, "%lld row%s, %d feature%s", rows, plural(rows), self->features,
                 plural(self->features)));
    else
        TRY(NOTE(owner, "%lld row%s, %d feature%s, %lld missing cell%s (CSV %s a header%s%s)", rows,
                 plural(rows), self->features, plural(self->features), missing, plural(missing),
                 self->names.count ? "with" : "without", self->matching ? "; " : "",
                 self->matching ? self->matching : ""));
    if (self->titles > 0)
        TRY(NOTE(owner, "skipped %d title row%s above the header on line %lld", self->titles,
                 plural(self->titles), line_number(self->first_line)));
    TRY(describe_roles(self));
    TRY(describe_absence(self, ROLE_WEIGHT));
    TRY(describe_absence(self, ROLE_GROUP));
    if (self->unseen > 0)
        TRY(NOTE(owner, "%lld cell%s with a category unseen in training, read as missing: %s",
                 (long long)self->unseen, plural(self->unseen),
                 list_briefly(&self->unseen_examples).text));
    TRY(describe_categories(self));
    for (int64_t i = 0; i < self->doubts.count; i++)
        TRY(NOTE(owner, "%s", self->doubts.items[i]));
    return GBT_OK;
}

static gbt_status take_steps(csv *self) {
    reading *owner = self->owner;
    const typed_steps *typed = owner->request->typed;
    TRY(typed ? typed->find_shape(self) : csv_find_shape(self));
    owner->either_mark = self->separator == ';';
    self->fields = ALLOCATE(field, self->width);
    self->listed = ALLOCATE_ZEROED(bool, self->width);
    self->workers = ALLOCATE_ZEROED(csv_worker, owner->threads);
    if (!self->fields || !self->listed || !self->workers)
        return OUT_OF_MEMORY();
    TRY(owner->request->like ? csv_plan_matching(self) : csv_plan_training(self));
    TRY(typed ? typed->cut(self) : csv_cut(self));
    if (owner->request->on_batch) /* before any rows are delivered */
        check_groupings(self);
    TRY(parse_as_planned(self));
    TRY(check_decimal_marks(self));
    check_groupings(self);
    TRY(queries_finish(owner));
    TRY(labels_finish(owner));
    if (!owner->request->like)
        TRY(record_layout(self));
    TRY(csv_code_categories(self));
    TRY(chunks_join(owner));
    if (needs_source(owner))
        TRY(typed ? typed->attach_source(self) : csv_attach_source(self));
    return describe(self);
}

gbt_status read_csv(reading *self) {
    csv file = {.owner = self};
    gbt_status status = take_steps(&file);
    forget_thread_stats(&file);
    levels_free_indexes(file.known, file.features);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        column_list_free(&file.roles[role]);
    string_list_free(&file.names);
    string_list_free(&file.unseen_examples);
    string_list_free(&file.doubts);
    name_index_free(&file.by_name);
    column_list_free(&file.others);
    memory_free(file.has_text);
    memory_free(file.grouped_line);
    memory_free(file.fields);
    memory_free(file.listed);
    memory_free(file.workers);
    return status;
}
