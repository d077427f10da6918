/* Gives a CSV file's columns their roles, as the parameters say. */
#include "io/csv_plan.h"

#include <stdio.h>

#include "base/memory.h"

column_name csv_column_name(const csv *self, int32_t column) {
    column_name name;
    span header = span_of(self->names.count ? self->names.items[column] : "");
    if (header.begin < header.end)
        (void)snprintf(name.text, sizeof name.text, "%.*s", SHOWN(header));
    else
        (void)snprintf(name.text, sizeof name.text, "%d", column);
    return name;
}

gbt_status csv_find_column(const csv *self, const char *key, span name, bool optional,
                           int32_t *column) {
    const char *path = self->owner->file.path;
    name = span_trim(name);
    TRY(name_index_find(&self->by_name, name, column));
    if (*column == NAME_REPEATED)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s:%lld: %s: several columns are named \"%.*s\"; give an index from 0", path,
                    (long long)self->first_line, key, SHOWN(name));
    int64_t index = span_whole_number(name);
    if (*column == NAME_ABSENT && index >= 0 && index < self->columns)
        *column = (int32_t)index;
    if (*column >= 0 || optional)
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s:%lld: %s: there is no column \"%.*s\"; give an index from 0 to %d%s%s", path,
                (long long)self->first_line, key, SHOWN(name), self->columns - 1,
                self->names.count ? ", or one of " : ", as the file has no header",
                list_briefly(&self->names).text);
}

/* A later file may lack the columns that its parameters, meant for the training file, name. */
static gbt_status mark_columns(const csv *self, const char *key, const char *list, bool *marks) {
    for (span rest = span_of(list ? list : ""); rest.begin < rest.end;) {
        span name = span_trim(span_take(&rest, ','));
        int32_t column = -1;
        if (name.begin < name.end)
            TRY(csv_find_column(self, key, name, self->owner->request->like, &column));
        if (column >= 0)
            marks[column] = true;
    }
    return GBT_OK;
}

static gbt_status choose_fields(csv *self, bool labelled, bool *ignored) {
    const params *keys = self->owner->params;
    const char *label = self->owner->label_column;
    bool later = self->owner->request->like;
    self->label_column = labelled ? 0 : -1;
    self->weight_column = -1;
    if (labelled && label)
        TRY(csv_find_column(self, "label_column", span_of(label), later, &self->label_column));
    if (keys->weight_column)
        TRY(csv_find_column(self, "weight_column", span_of(keys->weight_column), later,
                            &self->weight_column));
    TRY(mark_columns(self, "ignore_columns", keys->ignore_columns, ignored));
    TRY(mark_columns(self, "categorical_columns", keys->categorical_columns, self->listed));
    self->features = 0;
    for (int32_t column = 0; column < self->columns; column++) {
        bool used = column == self->label_column || column == self->weight_column;
        int roles = (column == self->label_column) + (column == self->weight_column) +
                    ignored[column] + self->listed[column];
        if (roles > 1 && !later)
            return FAIL(GBT_ERROR_ARGUMENT,
                        "%s:%lld: column %s has two roles; name it in only one of label_column "
                        "(0 by default), weight_column, ignore_columns and categorical_columns",
                        self->owner->file.path, (long long)self->first_line,
                        csv_column_name(self, column).text);
        bool text = self->has_text[column] || self->listed[column];
        if (!used && !ignored[column])
            self->fields[self->features++] = (field){column, text ? FIELD_TEXT : FIELD_NUMBER};
    }
    return GBT_OK;
}

gbt_status csv_plan_by_keys(csv *self, bool labelled) {
    bool *ignored = ALLOCATE_ZEROED(bool, self->width);
    gbt_status status = ignored ? choose_fields(self, labelled, ignored) : OUT_OF_MEMORY();
    memory_free(ignored);
    return status;
}

static bool names_row_numbers(span name) {
    return name.begin == name.end || span_is_word(name, "unnamed: 0");
}

gbt_status csv_check_default_label(csv *self) {
    if (self->names.count == 0 || self->owner->label_column)
        return GBT_OK;
    input *file = &self->owner->file;
    span first = span_of(self->names.items[0]);
    bool numbering =
        names_row_numbers(first) || span_is_word(first, "id") || span_is_word(first, "index");
    for (int32_t column = 1; column < self->columns; column++) {
        span name = span_of(self->names.items[column]);
        if (span_is_word(name, "label") || span_is_word(name, "target") ||
            span_is_word(name, "class"))
            return INPUT_FAIL(
                file, self->first_line,
                "the label would be the first column, \"%.*s\", but another is "
                "named \"%s\"; add label_column=%s%s, or label_column=0 for the first",
                SHOWN(first), name.begin, name.begin, numbering ? " ignore_columns=0" : "");
    }
    if (numbering)
        return INPUT_FAIL(file, self->first_line,
                          "the label would be the first column, \"%.*s\", which seems to number "
                          "the rows; add label_column=NAME ignore_columns=0, or label_column=0 if "
                          "it is the label",
                          SHOWN(first));
    return GBT_OK;
}

/* Later files are matched by name, so each feature needs its own. */
static gbt_status check_feature_names(csv *self) {
    input *file = &self->owner->file;
    if (self->fields[0].column == 0 && !self->listed[0] &&
        names_row_numbers(span_of(self->names.items[0])))
        return INPUT_FAIL(file, self->first_line,
                          "the first column has no name of its own and seems to number the rows; "
                          "add ignore_columns=0, or name it");
    for (int32_t f = 0; f < self->features; f++) {
        span name = span_of(self->names.items[self->fields[f].column]);
        int32_t found;
        TRY(name_index_find(&self->by_name, name, &found));
        if (found == NAME_REPEATED)
            return INPUT_FAIL(file, self->first_line,
                              "column %d shares its name \"%.*s\" with another; rename one",
                              self->fields[f].column, SHOWN(name));
    }
    return GBT_OK;
}

gbt_status csv_plan_training(csv *self) {
    if (self->columns == 1)
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "only one column was found; separate the label and the features by "
                          "commas, semicolons or tabs, or add format=libsvm");
    TRY(csv_check_default_label(self));
    TRY(csv_plan_by_keys(self, true));
    if (self->features == 0)
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "no column is left as a feature; name fewer in ignore_columns and "
                          "weight_column");
    return self->names.count ? check_feature_names(self) : GBT_OK;
}
