/* Gives columns their roles and fields: as the parameters say, or else as a schema had them. */
#include <stdio.h>

#include "io/columns/columns.h"

static bool has_bounds(const column_set *self) {
    return self->roles[ROLE_LOWER_BOUND].count > 0 && self->roles[ROLE_UPPER_BOUND].count > 0;
}

column_name columns_name(const column_set *self, int32_t column) {
    column_name name;
    span header = span_of(self->names.count ? self->names.items[column] : "");
    if (header.begin < header.end)
        (void)snprintf(name.text, sizeof name.text, "%.*s", SHOWN(header));
    else
        (void)snprintf(name.text, sizeof name.text, "%d", column);
    return name;
}

column_name columns_argument(const column_set *self, int32_t column) {
    const char *header = self->names.count ? self->names.items[column] : "";
    const span whole = span_of(header);
    column_name name;
    int32_t found = NAME_ABSENT;
    if (!*header || strpbrk(header, ",'\t") || strcmp(header, "NULL") == 0 ||
        shown_length(whole) < (int)span_length(whole) ||
        name_index_find(&self->by_name, whole, &found) != GBT_OK || found != column)
        (void)snprintf(name.text, sizeof name.text, "%d", column);
    else
        (void)quote_text(header, GBT_FOR_SHELL, name.text, sizeof name.text);
    return name;
}

/* Finds the column that the parameter `key` gives by name or index. A later file may lack one that
 * was meant for the training file; it is then -1. */
static gbt_status find_column(const column_set *self, const char *key, span name, int32_t *column) {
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

static gbt_status mark_columns(const column_set *self, const char *key, const char *list,
                               bool *marks) {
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

/* Finds the columns that `given`, the value of a role's parameter, names or numbers. In a later
 * file the role is left without any if one of them is absent. */
static gbt_status find_role(column_set *self, column_role role, const char *given) {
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

static gbt_status refuse_two_roles(const column_set *self, int32_t column) {
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s:%lld: column %s has two roles; name it only once among label_column (0 by "
                "default), ignore_columns and the other keys for columns",
                PLACE(&self->owner->file, self->first_line), columns_name(self, column).text);
}

/* Marks the roles' columns in `taken`. In a later file a role that finds one of its own marked is
 * left without any, and the label, which has a default, chooses last. */
static gbt_status claim_roles(column_set *self, bool *taken) {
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

static gbt_status find_roles(column_set *self, bool labelled) {
    const char *const *keys = self->owner->keys;
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        bool labels = role == ROLE_LABEL || role == ROLE_LOWER_BOUND || role == ROLE_UPPER_BOUND;
        self->roles[role].count = 0;
        if (keys[role] && (labelled || !labels))
            TRY(find_role(self, role, keys[role]));
    }
    bool by_default = labelled && !keys[ROLE_LABEL] && !keys[ROLE_LOWER_BOUND];
    return by_default ? column_list_add(&self->roles[ROLE_LABEL], 0) : GBT_OK;
}

/* What pandas calls its index in Arrow and Parquet, or on reading back a CSV file that it wrote. */
static bool is_pandas_index(const column_set *self, int32_t column) {
    static const char *const starts[] = {"__index_level_", "__null_dask_index__", "Unnamed: 0"};
    for (size_t i = 0; self->names.count && i < COUNT_OF(starts); i++)
        if (strncmp(self->names.items[column], starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static gbt_status choose_fields(column_set *self, bool labelled, bool *ignored, bool *taken) {
    const params *keys = self->owner->params;
    TRY(find_roles(self, labelled));
    TRY(mark_columns(self, "ignore_columns", keys->ignore_columns, ignored));
    TRY(mark_columns(self, "categorical_columns", keys->categorical_columns, self->listed));
    TRY(claim_roles(self, taken));
    self->fields.count = self->fields.features = 0;
    for (int32_t column = 0; column < self->columns; column++) {
        if (taken[column] + ignored[column] + self->listed[column] > 1 &&
            !self->owner->request->like)
            return refuse_two_roles(self, column);
        bool text = self->has_text[column] || self->listed[column];
        if (taken[column] || ignored[column])
            continue;
        if (!self->listed[column] && is_pandas_index(self, column))
            self->row_numbers = column + 1;
        else
            fields_add(&self->fields, column, text ? FIELD_TEXT : FIELD_NUMBER,
                       text ? DERIVED_CODE
                            : derivation_of(&self->owner->knots.found, self->fields.features));
    }
    return GBT_OK;
}

/* The columns that have no role and aren't ignored become the fields, in order. Only if `labelled`
 * is there a label. */
static gbt_status plan_by_keys(column_set *self, bool labelled) {
    bool *marks = ALLOCATE_ZEROED(bool, 2 * (int64_t)self->width);
    gbt_status status =
        marks ? choose_fields(self, labelled, marks, marks + self->width) : OUT_OF_MEMORY();
    memory_free(marks);
    return status;
}

/* An upper bound that became a feature would give the answer away. */
static gbt_status check_unnamed_bounds(column_set *self) {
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

/* Refuses the first column as the label if no key chose it and the header speaks against it. */
static gbt_status check_default_label(column_set *self) {
    const char *const *keys = self->owner->keys;
    if (self->names.count == 0 || keys[ROLE_LABEL] || keys[ROLE_LOWER_BOUND])
        return GBT_OK;
    if (reads_labels_of(self->owner, LABELS_INTERVAL))
        TRY(check_unnamed_bounds(self));
    input *file = &self->owner->file;
    span first = span_of(self->names.items[0]);
    /* NumPy writes "# " before a header. */
    span bare = {first.begin + strspn(first.begin, "# "), first.end};
    bool numbering = bare.begin == bare.end || is_pandas_index(self, 0) ||
                     span_is_word(bare, "unnamed: 0") || span_is_word(bare, "id") ||
                     span_is_word(bare, "index");
    for (int32_t column = 1; column < self->columns; column++) {
        span name = span_of(self->names.items[column]);
        if (span_is_word(name, "label") || span_is_word(name, "target") ||
            span_is_word(name, "class"))
            return INPUT_FAIL(
                file, self->first_line,
                "the label would be the first column, \"%.*s\", but another is "
                "named \"%s\"; add label_column=%s%s, or label_column=0 for the first",
                SHOWN(first), name.begin, columns_argument(self, column).text,
                numbering ? " ignore_columns=0" : "");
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
static gbt_status check_feature_names(column_set *self) {
    input *file = &self->owner->file;
    if (self->fields.items[0].column == 0 && !self->listed[0] && !*self->names.items[0])
        return INPUT_FAIL(file, self->first_line,
                          "the first column has no name of its own and seems to number the rows; "
                          "add ignore_columns=0, or name it");
    for (int32_t f = 0; f < self->fields.count; f++) {
        span name = span_of(self->names.items[self->fields.items[f].column]);
        int32_t found;
        TRY(name_index_find(&self->by_name, name, &found));
        if (found == NAME_REPEATED)
            return INPUT_FAIL(file, self->first_line,
                              "column %d shares its name \"%.*s\" with another; rename one",
                              self->fields.items[f].column, SHOWN(name));
    }
    return GBT_OK;
}

static gbt_status plan_training(column_set *self) {
    if (self->columns == 1)
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "only one column was found; separate the label and the features by "
                          "commas, semicolons or tabs, or add format=libsvm");
    TRY(check_default_label(self));
    TRY(plan_by_keys(self, true));
    TRY(labels_check_columns(self->owner, self->roles[ROLE_LABEL].count));
    if (self->fields.count == 0)
        return INPUT_FAIL(&self->owner->file, self->first_line,
                          "no column is left as a feature; name fewer in ignore_columns and "
                          "the other keys for columns");
    return self->names.count ? check_feature_names(self) : GBT_OK;
}

static gbt_status match_features_by_name(column_set *self, const schema *like) {
    input *file = &self->owner->file;
    for (int32_t f = 0, i = 0; f < like->features; f = schema_next_input(like, f), i++) {
        span name = span_of(like->names.items[f]);
        int32_t column;
        TRY(name_index_find(&self->by_name, name, &column));
        if (column == NAME_ABSENT)
            return INPUT_FAIL(file, self->first_line,
                              "the training data's column \"%.*s\" isn't in this header (%s); add "
                              "it, even if its cells are empty",
                              SHOWN(name), list_briefly(&self->names).text);
        if (column == NAME_REPEATED)
            return INPUT_FAIL(file, self->first_line,
                              "several columns are named \"%.*s\"; rename or remove the others",
                              SHOWN(name));
        if (i >= self->columns || self->listed[column])
            return INPUT_FAIL(file, self->first_line,
                              "the training data had \"%.*s\" and another name like it, but only "
                              "one is here; add the other",
                              SHOWN(name));
        self->listed[column] = true;
        self->fields.items[i].column = column;
    }
    return GBT_OK;
}

/* Leaves the role without columns unless the file has all that it had in the training file. */
static gbt_status find_stored_names(column_set *self, column_role role, const file_layout *layout) {
    const column_list *stored = &layout->roles[role];
    for (int32_t i = 0; layout->names.count && i < stored->count; i++) {
        int32_t column;
        TRY(name_index_find(&self->by_name, span_of(layout->names.items[stored->items[i]]),
                            &column));
        if (column < 0) {
            self->roles[role].count = 0;
            break;
        }
        TRY(column_list_add(&self->roles[role], column));
    }
    return GBT_OK;
}

/* A name in the parameter comes first, then the name that the column had in the training file, and
 * only then an index, since the order may differ. */
static gbt_status match_role(column_set *self, column_role role, const file_layout *layout) {
    const char *given = self->owner->keys[role];
    if (!given && role == ROLE_LABEL && layout->names.count == 0 &&
        !self->owner->keys[ROLE_LOWER_BOUND])
        given = "0";
    if (!given || given[strspn(given, "0123456789, ")] == '\0')
        TRY(find_stored_names(self, role, layout));
    return given && self->roles[role].count == 0 ? find_role(self, role, given) : GBT_OK;
}

static gbt_status match_by_name(column_set *self, const schema *like) {
    self->matching = "columns matched by name";
    TRY(match_features_by_name(self, like));
    for (column_role role = 0; role < ROLE_COUNT; role++)
        if (role == ROLE_MARGIN || self->owner->request->objective)
            TRY(match_role(self, role, &like->layout));
    return claim_roles(self, self->listed); /* a feature has no other role */
}

static const char features_alone[] = "columns taken as the features, in order";

/* A schema from libsvm, arrays or another program has no layout, so the parameters give one. */
static gbt_status match_by_keys(column_set *self, const schema *like) {
    TRY(plan_by_keys(self, true));
    if (self->fields.count == schema_inputs(like) &&
        (self->roles[ROLE_LABEL].count > 0 || has_bounds(self))) {
        self->matching = "columns taken as a label and the features, in order";
        return GBT_OK;
    }
    TRY(plan_by_keys(self, false));
    if (self->fields.count == schema_inputs(like))
        self->matching = features_alone;
    return GBT_OK;
}

/* Base margins that the training file didn't have may stand in a column that it ignored. */
static gbt_status take_layout(column_set *self, const schema *like) {
    const file_layout *layout = &like->layout;
    const char *margins = self->owner->keys[ROLE_MARGIN];
    self->matching = "columns taken as in the training file";
    for (int32_t f = 0, i = 0; f < like->features; f = schema_next_input(like, f), i++) {
        self->fields.items[i].column = layout->feature_columns[f];
        self->listed[layout->feature_columns[f]] = true;
    }
    for (column_role role = 0; role < ROLE_COUNT; role++)
        TRY(column_list_extend(&self->roles[role], &layout->roles[role]));
    if (margins && self->roles[ROLE_MARGIN].count == 0)
        TRY(find_role(self, ROLE_MARGIN, margins));
    return claim_roles(self, self->listed);
}

/* Sets `matching` if the file's `columns` are the training file's, or its features alone. */
static gbt_status match_by_position(column_set *self, const schema *like) {
    const file_layout *layout = &like->layout;
    if (layout->columns == 0)
        return match_by_keys(self, like);
    if (self->columns == layout->columns)
        return take_layout(self, like);
    if (self->columns == schema_inputs(like)) {
        self->matching = features_alone;
        for (int32_t i = 0; i < self->columns; i++)
            self->fields.items[i].column = i;
    }
    return GBT_OK;
}

/* An empty last column counts if the file then fits, unless a header leaves it unnamed. */
static gbt_status match_unnamed(column_set *self, const schema *like) {
    const int32_t filled = self->columns, inputs = schema_inputs(like);
    if (self->names.count == 0)
        self->columns = self->width;
    TRY(match_by_position(self, like));
    if (!self->matching && self->columns != filled) {
        self->columns = filled;
        TRY(match_by_position(self, like));
    }
    if (self->matching)
        return GBT_OK;
    return INPUT_FAIL(&self->owner->file, self->first_line,
                      "%d column%s, but the training data had %lld, of which %d %s; give all of "
                      "them, or the features alone%s",
                      filled, plural(filled),
                      like->layout.columns ? like->layout.columns : inputs + 1LL, inputs,
                      inputs == 1 ? "was a feature" : "were features",
                      like->names.count ? ", or add a header" : "");
}

/* The fields have their columns, and the schema says the rest. */
static void take_kinds(column_set *self, const schema *like) {
    field_list *fields = &self->fields;
    fields->count = fields->features = 0;
    for (int32_t f = 0; f < like->features; f = schema_next_input(like, f)) {
        const field_kind kind = !is_categorical(like, f)          ? FIELD_NUMBER
                                : like->kinds[f].categories.count ? FIELD_KNOWN
                                                                  : FIELD_CODE;
        fields_add(fields, fields->items[fields->count].column, kind, derivation_of(like, f));
    }
}

static gbt_status refuse_missing_label(column_set *self, const file_layout *layout) {
    bool bounds =
        layout->roles[ROLE_LOWER_BOUND].count > 0 && reads_labels_of(self->owner, LABELS_INTERVAL);
    column_role role = !bounds                               ? ROLE_LABEL
                       : self->roles[ROLE_LOWER_BOUND].count ? ROLE_UPPER_BOUND
                                                             : ROLE_LOWER_BOUND;
    const column_list *stored = &layout->roles[role];
    const char *name = "";
    for (int32_t i = stored->count - 1; layout->names.count && i >= 0; i--) {
        int32_t column;
        TRY(name_index_find(&self->by_name, span_of(layout->names.items[stored->items[i]]),
                            &column));
        if (column < 0 || !*name)
            name = layout->names.items[stored->items[i]];
    }
    return INPUT_FAIL(&self->owner->file, self->first_line,
                      "the %s column %s%sis missing; add it, or name it in %s",
                      column_roles[role].noun, name, *name ? " " : "", column_roles[role].key);
}

/* Leaves the file with either labels or both bounds. */
static gbt_status settle_labels(column_set *self, const file_layout *layout) {
    if (has_bounds(self) && reads_labels_of(self->owner, LABELS_INTERVAL)) {
        self->roles[ROLE_LABEL].count = 0;
        return GBT_OK;
    }
    if (self->roles[ROLE_LABEL].count == 0)
        return refuse_missing_label(self, layout);
    self->roles[ROLE_LOWER_BOUND].count = self->roles[ROLE_UPPER_BOUND].count = 0;
    TRY(labels_check_columns(self->owner, self->roles[ROLE_LABEL].count));
    return layout->columns == 0 ? check_default_label(self) : GBT_OK;
}

static gbt_status plan_matching(column_set *self) {
    const schema *like = self->owner->request->like;
    TRY(self->names.count && like->names.count ? match_by_name(self, like)
                                               : match_unnamed(self, like));
    if (self->owner->request->objective)
        TRY(settle_labels(self, &like->layout));
    take_kinds(self, like);
    return categories_index(like, &self->fields.known);
}

static gbt_status list_wanted(column_set *self) {
    int64_t room = self->wanted_count = 0;
    memory_free(self->wanted);
    self->wanted = NULL;
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (int32_t i = 0; i < self->roles[role].count &&
                            (role == ROLE_MARGIN || self->owner->request->objective);
             i++) {
            TRY(RESERVE(self->wanted, room, self->wanted_count + 1));
            self->wanted[self->wanted_count++] = (role_column){role, i, self->roles[role].items[i]};
        }
    return GBT_OK;
}

gbt_status columns_plan(column_set *self) {
    const schema *like = self->owner->request->like;
    const bool again = self->sums;
    if (again) {
        columns_forget(self);
        table_free(self->owner->result);
    }
    if (again && like) { /* only the knots have changed */
        TRY(schema_copy(like, &self->owner->result->schema));
        take_kinds(self, deriving_schema(self->owner));
    } else
        TRY(like ? plan_matching(self) : plan_training(self));
    self->fields.derived = *deriving_schema(self->owner);
    field *items = self->fields.items;
    for (int32_t i = self->fields.count - 1; i >= 0; i--) {
        const bool joined =
            i + 1 < self->fields.count && items[i + 1].column == items[i].column + 1;
        if (items[i].kind == FIELD_NUMBER && items[i].as_is)
            items[i].run = joined ? items[i + 1].run + 1 : 1;
    }
    return list_wanted(self);
}
