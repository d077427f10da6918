/* Gives a CSV file's columns their roles, as the parameters say. */
#include "io/csv/plan.h"

#include <stdio.h>

#include "base/memory.h"
#include "io/columns/labels.h"

column_name csv_column_name(const csv *self, int32_t column) {
    column_name name;
    span header = span_of(self->names.count ? self->names.items[column] : "");
    if (header.begin < header.end)
        (void)snprintf(name.text, sizeof name.text, "%.*s", SHOWN(header));
    else
        (void)snprintf(name.text, sizeof name.text, "%d", column);
    return name;
}

/* Finds the column that the parameter `key` gives by name or index. A later file may lack one that
 * was meant for the training file; it is then -1. */
static gbt_status find_column(const csv *self, const char *key, span name, int32_t *column) {
    const input *file = &self->owner->file;
    name = span_trim(name);
    TRY(name_index_find(&self->by_name, name, column));
    if (*column == NAME_REPEATED)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s:%lld: %s: several columns are named \"%.*s\"; give an index from 0",
                    PLACE(file, self->first_line), key, SHOWN(name));
    int64_t index = span_whole_number(name);
    if (*column == NAME_ABSENT && index >= 0 && index < self->columns)
        *column = (int32_t)index;
    if (*column >= 0 || self->owner->request->like)
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s:%lld: %s: there is no column \"%.*s\"; give an index from 0 to %d%s%s",
                PLACE(file, self->first_line), key, SHOWN(name), self->columns - 1,
                self->names.count ? ", or one of " : ", as the file has no header",
                list_briefly(&self->names).text);
}

static gbt_status mark_columns(const csv *self, const char *key, const char *list, bool *marks) {
    for (span rest = span_of(list ? list : ""); rest.begin < rest.end;) {
        span name = span_trim(span_take(&rest, ','));
        int32_t column = -1;
        if (name.begin < name.end)
            TRY(find_column(self, key, name, &column));
        if (column >= 0)
            marks[column] = true;
    }
    return GBT_OK;
}

gbt_status csv_find_role(csv *self, column_role role, const char *given) {
    column_list *found = &self->roles[role];
    int32_t column;
    TRY(name_index_find(&self->by_name, span_of(given), &column));
    bool is_list = column_roles[role].several && column == NAME_ABSENT; /* a name may have commas */
    span rest = span_of(given);
    found->count = 0;
    do {
        TRY(find_column(self, column_roles[role].key, span_take(&rest, is_list ? ',' : '\0'),
                        &column));
        if (column < 0) {
            found->count = 0;
            break;
        }
        TRY(column_list_add(found, column));
    } while (rest.begin < rest.end);
    return GBT_OK;
}

static gbt_status refuse_two_roles(const csv *self, int32_t column) {
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s:%lld: column %s has two roles; name it only once among label_column (0 by "
                "default), ignore_columns and the other keys for columns",
                PLACE(&self->owner->file, self->first_line), csv_column_name(self, column).text);
}

gbt_status csv_claim_roles(csv *self, bool *taken) {
    for (int role = ROLE_COUNT - 1; role >= 0; role--) {
        column_list *list = &self->roles[role];
        for (int32_t i = 0; i < list->count; i++) {
            int32_t column = list->items[i];
            if (taken[column] && !self->owner->request->like)
                return refuse_two_roles(self, column);
            if (taken[column])
                list->count = 0;
            taken[column] = true;
        }
    }
    return GBT_OK;
}

static gbt_status find_roles(csv *self, bool labelled) {
    const char *const *keys = self->owner->keys;
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        bool labels = role == ROLE_LABEL || role == ROLE_LOWER_BOUND || role == ROLE_UPPER_BOUND;
        self->roles[role].count = 0;
        if (keys[role] && (labelled || !labels))
            TRY(csv_find_role(self, role, keys[role]));
    }
    bool by_default = labelled && !keys[ROLE_LABEL] && !keys[ROLE_LOWER_BOUND];
    return by_default ? column_list_add(&self->roles[ROLE_LABEL], 0) : GBT_OK;
}

static gbt_status choose_fields(csv *self, bool labelled, bool *ignored, bool *taken) {
    const params *keys = self->owner->params;
    TRY(find_roles(self, labelled));
    TRY(mark_columns(self, "ignore_columns", keys->ignore_columns, ignored));
    TRY(mark_columns(self, "categorical_columns", keys->categorical_columns, self->listed));
    TRY(csv_claim_roles(self, taken));
    self->features = 0;
    for (int32_t column = 0; column < self->columns; column++) {
        if (taken[column] + ignored[column] + self->listed[column] > 1 &&
            !self->owner->request->like)
            return refuse_two_roles(self, column);
        bool text = self->has_text[column] || self->listed[column];
        if (!taken[column] && !ignored[column])
            self->fields[self->features++] =
                (field){.column = column, .kind = text ? FIELD_TEXT : FIELD_NUMBER};
    }
    return GBT_OK;
}

gbt_status csv_plan_by_keys(csv *self, bool labelled) {
    bool *marks = ALLOCATE_ZEROED(bool, 2 * (int64_t)self->width);
    gbt_status status =
        marks ? choose_fields(self, labelled, marks, marks + self->width) : OUT_OF_MEMORY();
    memory_free(marks);
    return status;
}

static bool names_row_numbers(span name) {
    return name.begin == name.end || span_is_word(name, "unnamed: 0");
}

/* An upper bound that became a feature would give the answer away. */
static gbt_status check_unnamed_bounds(csv *self) {
    for (int32_t column = 0; column < self->columns; column++) {
        span name = span_of(self->names.items[column]);
        for (const char *at = name.begin; name.end - at >= 5; at++)
            if (span_is_word((span){at, at + 5}, "upper"))
                return INPUT_FAIL(
                    &self->owner->file, self->first_line,
                    "the first column would be taken as exact times, but another is "
                    "named \"%.*s\"; add label_lower_bound=NAME label_upper_bound=NAME, "
                    "or label_column=0 if the times are exact",
                    SHOWN(name));
    }
    return GBT_OK;
}

gbt_status csv_check_default_label(csv *self) {
    const char *const *keys = self->owner->keys;
    if (self->names.count == 0 || keys[ROLE_LABEL] || keys[ROLE_LOWER_BOUND])
        return GBT_OK;
    if (reads_labels_of(self->owner, LABELS_INTERVAL))
        TRY(check_unnamed_bounds(self));
    input *file = &self->owner->file;
    span first = span_of(self->names.items[0]);
    /* NumPy writes "# " before a header. */
    span bare = {first.begin + strspn(first.begin, "# "), first.end};
    bool numbering =
        names_row_numbers(bare) || span_is_word(bare, "id") || span_is_word(bare, "index");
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
    TRY(labels_check_columns(self->owner, self->roles[ROLE_LABEL].count));
    if (self->features == 0)
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "no column is left as a feature; name fewer in ignore_columns and "
                          "the other keys for columns");
    return self->names.count ? check_feature_names(self) : GBT_OK;
}
