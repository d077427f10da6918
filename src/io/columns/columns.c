/* Starts and finishes a set of columns, and says what was understood of them. */
#include <stdio.h>

#include "io/columns/columns.h"

gbt_status columns_start(column_set *self, int32_t width) {
    self->width = self->columns = width;
    self->has_text = ALLOCATE_ZEROED(bool, width);
    self->listed = ALLOCATE_ZEROED(bool, width);
    self->fields.items = ALLOCATE(field, width);
    self->per_thread = ALLOCATE_ZEROED(column_stats *, self->owner->threads);
    return self->has_text && self->listed && self->fields.items && self->per_thread
               ? GBT_OK
               : OUT_OF_MEMORY();
}

gbt_status columns_add_name(column_set *self, span name) {
    const int32_t column = (int32_t)self->names.count;
    TRY(string_list_add(&self->names, name.begin, span_length(name)));
    return column < self->columns ? name_index_add(&self->by_name, name, column) : GBT_OK;
}

static gbt_status record_features(const column_set *self, const field *source, schema *result) {
    for (int32_t i = 0; i < derivations[source->how].yields; i++) {
        result->layout.feature_columns[source->feature + i] = source->column;
        if (source->how != DERIVED_NUMBER)
            TRY(schema_set_kind(result, source->feature + i, source->how + i));
        if (self->names.count)
            TRY(string_list_format(&result->names, "%s%s", self->names.items[source->column],
                                   derivations[source->how + i].suffix));
    }
    return GBT_OK;
}

static gbt_status record_schema(const column_set *self, schema *result) {
    result->features = self->fields.features;
    result->layout = (file_layout){.columns = self->columns,
                                   .feature_columns = ALLOCATE(int32_t, result->features)};
    if (!result->layout.feature_columns)
        return OUT_OF_MEMORY();
    for (column_role role = 0; role < ROLE_COUNT; role++)
        TRY(column_list_extend(&result->layout.roles[role], &self->roles[role]));
    TRY(schema_take_derivations(result, &self->owner->knots.found));
    for (int32_t i = 0; i < self->fields.count; i++)
        TRY(record_features(self, &self->fields.items[i], result));
    const string_list header = {self->names.items, min_i64(self->names.count, self->columns), 0};
    return string_list_extend(&result->layout.names, &header);
}

gbt_status columns_finish(column_set *self) {
    reading *owner = self->owner;
    TRY(queries_finish(owner));
    TRY(labels_finish(owner));
    if (!owner->request->like)
        TRY(record_schema(self, &owner->result->schema));
    else if (owner->knots.added)
        TRY(schema_take_derivations(&owner->result->schema, &owner->knots.found));
    TRY(columns_code_categories(self));
    return chunks_join(owner);
}

gbt_status columns_lend_fields(column_set *self, field_list *fields) {
    *fields = self->fields;
    self->fields.known = NULL;
    fields->derived = self->owner->result->schema;
    fields->items = memory_copy(fields->items, fields->count, sizeof(field));
    if (self->text_count)
        fields->known = ALLOCATE_ZEROED(dictionary, fields->features);
    if (!fields->items || (self->text_count && !fields->known))
        return OUT_OF_MEMORY();
    for (const text_column *text = self->texts; text < self->texts + self->text_count; text++) {
        fields->items[text->field].kind = FIELD_KNOWN;
        fields->known[fields->items[text->field].feature] = *text->cells;
        *text->cells = (dictionary){0};
    }
    return GBT_OK;
}

static gbt_status describe_categories(const column_set *self, string_list *names) {
    for (int32_t i = 0; i < self->text_count; i++)
        TRY(string_list_format(
            names, "%s", columns_name(self, self->fields.items[self->texts[i].field].column).text));
    if (names->count == 0)
        return GBT_OK;
    return NOTE(self->owner, "%lld categorical column%s: %s", (long long)names->count,
                plural(names->count), list_briefly(names).text);
}

static gbt_status describe_precision(const column_set *self, string_list *names) {
    for (int32_t i = 0; !self->owner->request->like && i < self->fields.count; i++)
        if (self->fields.items[i].how == DERIVED_PRECISE)
            TRY(string_list_format(names, "%s",
                                   columns_name(self, self->fields.items[i].column).text));
    if (names->count == 0)
        return GBT_OK;
    return NOTE(self->owner, "kept more digits than a float has, which XGBoost can't, in %s",
                list_briefly(names).text);
}

/* In such phrases as "label columns x, y". */
static gbt_status describe_roles(const column_set *self, string_list *names) {
    char line[MESSAGE_SIZE] = "";
    for (int32_t i = 0; i < self->wanted_count; i++) {
        const role_column *each = &self->wanted[i];
        TRY(string_list_format(names, "%s", columns_name(self, each->column).text));
        if (names->count < self->roles[each->role].count)
            continue;
        const size_t used = strlen(line);
        (void)snprintf(line + used, sizeof line - used, "%s%s column%s %s", used ? ", " : "",
                       column_roles[each->role].noun, plural(names->count),
                       list_briefly(names).text);
        string_list_free(names);
    }
    return *line ? NOTE(self->owner, "%s", line) : GBT_OK;
}

/* Says which of the training data's optional columns a later file lacks. */
static gbt_status describe_absence(const column_set *self, column_role role) {
    const read_request *request = self->owner->request;
    if (!request->like || !request->objective || self->roles[role].count > 0 ||
        (!self->owner->keys[role] && request->like->layout.roles[role].count == 0))
        return GBT_OK;
    return NOTE(self->owner, "has no %s column", column_roles[role].noun);
}

static gbt_status describe(const column_set *self, string_list *names) {
    TRY(describe_roles(self, names));
    if (self->row_numbers)
        TRY(NOTE(self->owner, "left out pandas' index, %s",
                 columns_name(self, self->row_numbers - 1).text));
    TRY(describe_absence(self, ROLE_WEIGHT));
    TRY(describe_absence(self, ROLE_GROUP));
    if (self->unseen > 0)
        TRY(NOTE(self->owner, "%lld cell%s with a category unseen in training, read as missing: %s",
                 (long long)self->unseen, plural(self->unseen),
                 list_briefly(&self->unseen_examples).text));
    TRY(describe_categories(self, names));
    string_list_free(names);
    TRY(describe_precision(self, names));
    for (int64_t i = 0; i < self->doubts.count; i++)
        TRY(NOTE(self->owner, "%s", self->doubts.items[i]));
    return GBT_OK;
}

gbt_status columns_describe(const column_set *self) {
    string_list names = {0};
    const gbt_status status = describe(self, &names);
    string_list_free(&names);
    return status;
}

void columns_free(column_set *self) {
    columns_forget(self);
    fields_free(&self->fields);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        column_list_free(&self->roles[role]);
    string_list_free(&self->names);
    string_list_free(&self->unseen_examples);
    string_list_free(&self->doubts);
    name_index_free(&self->by_name);
    memory_free(self->wanted);
    memory_free(self->has_text);
    memory_free(self->listed);
    memory_free(self->per_thread);
}
