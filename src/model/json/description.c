/* Writes and reads what a model's document says of its data: the features' names and kinds, and
 * the attributes, which hold the classes, the file's layout and the best round. */
#include "base/number.h"
#include "data/missing.h"
#include "model/json/parts.h"

/* The label and the weight are always there, as -1 if they have no column. */
static void put_role(document *doc, column_role role, const column_list *list) {
    if (list->count > 1) {
        PUT_ARRAY(doc, column_roles[role].key, DOC_ANY, list->count, doc_integer, list->items[i]);
    } else if (list->count == 1 || role == ROLE_LABEL || role == ROLE_WEIGHT) {
        doc_number(doc, column_roles[role].key, list->count ? list->items[0] : -1);
    }
}

static void put_layout(document *doc, const model *self) {
    const schema *columns = &self->schema;
    const file_layout *layout = &columns->layout;
    doc_number(doc, "columns", layout->columns);
    PUT_ARRAY(doc, "feature_columns", DOC_ANY, columns->features, doc_integer,
              layout->feature_columns[i]);
    doc_string_list(doc, "header", &layout->names);
    for (column_role role = 0; role < ROLE_COUNT; role++)
        put_role(doc, role, &layout->roles[role]);
}

static void put_classes(document *doc, const model *self) {
    doc_string_list(doc, "classes", &self->schema.classes);
}

/* XGBoost's attributes are strings, so ours hold JSON objects as text. */
static void put_attribute(document *doc, const char *name, void (*put)(document *, const model *),
                          const model *self) {
    document *inner = INNER_DOCUMENT;
    doc_open_object(inner, NULL);
    put(inner, self);
    doc_close_object(inner);
    doc_nested(doc, name, inner);
}

static void put_attributes(document *doc, const model *self, model_dialect dialect) {
    const schema *columns = &self->schema;
    doc_open_object(doc, "attributes");
    if (self->stopped_early) {
        char score[NUMBER_TEXT_SIZE];
        (void)format_double(self->best_score, score);
        doc_parameter(doc, "best_iteration", self->best_iteration);
        doc_text(doc, "best_score", score);
    }
    if (columns->side_margins)
        doc_parameter(doc, "gbt_base_margin", 1);
    if (dialect != DIALECT_CURRENT && names_categories(columns))
        put_attribute(doc, "gbt_categories", put_category_names, self);
    if (columns->derives)
        put_attribute(doc, "gbt_derivations", put_derivations, self);
    if (columns->classes.count > 0)
        put_attribute(doc, "gbt_labels", put_classes, self);
    if (columns->layout.columns > 0)
        put_attribute(doc, "gbt_layout", put_layout, self);
    if (has_missing_rule(columns))
        put_attribute(doc, "gbt_missing", put_missing, self);
    for (int64_t i = 0; i < self->attributes.count; i += 2)
        doc_text(doc, self->attributes.items[i], self->attributes.items[i + 1]);
    doc_close_object(doc);
}

void put_description(document *doc, const model *self, model_dialect dialect) {
    const schema *columns = &self->schema;
    put_attributes(doc, self, dialect);
    doc_string_list(doc, "feature_names", &columns->names);
    bool typed = columns->names.count > 0;
    for (int32_t f = 0; columns->kinds && f < columns->features; f++)
        typed |= is_categorical(columns, f);
    PUT_ARRAY(doc, "feature_types", DOC_ANY, typed ? columns->features : 0, doc_string,
              is_categorical(columns, (int32_t)i) ? "c" : "float");
}

static gbt_status read_strings(const doc_value *source, string_list *result) {
    for (int64_t i = 0; i < source->count; i++) {
        const doc_value *item = item_find(source, i);
        if (!item || !item->text)
            return DAMAGED("%.*s[%lld] is not a string", SHOWN(source->name), (long long)i);
        TRY(string_list_add(result, item->text, strlen(item->text)));
    }
    return GBT_OK;
}

static gbt_status read_classes(const doc_value *source, model *result) {
    doc_value classes;
    TRY(field_array(source, "classes", &classes));
    return read_strings(&classes, &result->schema.classes);
}

/* A role has a list of columns, or one column; or -1 or no member if it has none. */
static gbt_status read_role(const doc_value *source, column_role role, file_layout *layout) {
    const char *key = column_roles[role].key;
    int32_t column = -1, last = layout->columns - 1;
    const doc_value *places = field_find(source, key);
    if (!column_roles[role].several || !places || places->type != DOC_ARRAY) {
        TRY(field_optional_integer(source, key, -1, last, &column));
        return column < 0 ? GBT_OK : column_list_add(&layout->roles[role], column);
    }
    for (int64_t i = 0; i < places->count; i++) {
        TRY(item_integer(places, i, 0, last, &column));
        TRY(column_list_add(&layout->roles[role], column));
    }
    return GBT_OK;
}

/* `taken` has a mark for each column. */
static gbt_status read_places(const doc_value *source, bool *taken, schema *result) {
    file_layout *layout = &result->layout;
    doc_value places;
    TRY(field_sized_array(source, "feature_columns", result->features, false, &places));
    layout->feature_columns = ALLOCATE(int32_t, result->features);
    if (!layout->feature_columns)
        return OUT_OF_MEMORY();
    for (int32_t f = 0, low = 0; f < result->features; low = layout->feature_columns[f++] + 1) {
        const bool first = derivations[derivation_of(result, f)].yields > 0; /* of its column */
        TRY(item_integer(&places, f, low - !first, first ? layout->columns - 1 : low - 1,
                         &layout->feature_columns[f]));
        taken[layout->feature_columns[f]] = true;
    }
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        TRY(read_role(source, role, layout));
        const column_list *list = &layout->roles[role];
        for (int32_t i = 0; i < list->count; i++) {
            if (taken[list->items[i]])
                return DAMAGED("column %d has two roles in gbt_layout", list->items[i]);
            taken[list->items[i]] = true;
        }
    }
    return GBT_OK;
}

static gbt_status read_layout(const doc_value *source, model *result) {
    file_layout *layout = &result->schema.layout;
    TRY(field_integer(source, "columns", 1, MAX_COLUMNS, &layout->columns));
    doc_value header;
    TRY(field_sized_array(source, "header", layout->columns, true, &header));
    TRY(read_strings(&header, &layout->names));
    bool *taken = ALLOCATE_ZEROED(bool, layout->columns);
    gbt_status status = taken ? read_places(source, taken, &result->schema) : OUT_OF_MEMORY();
    memory_free(taken);
    return status;
}

static gbt_status read_attribute(const doc_value *attributes, const char *name,
                                 gbt_status (*read)(const doc_value *, model *), model *result) {
    if (!field_find(attributes, name))
        return GBT_OK;
    byte_buffer converted = {0};
    doc_value inner;
    gbt_status status = json_parse(span_of(field_text(attributes, name)), &converted, &inner);
    if (status != GBT_ERROR_MEMORY)
        status = status == GBT_OK && inner.type == DOC_OBJECT
                     ? read(&inner, result)
                     : DAMAGED("the attribute %s doesn't hold a JSON object", name);
    doc_value_free(&inner);
    memory_free(converted.bytes);
    return status;
}

static bool is_own_attribute(span name) {
    static const char *const own[] = {"best_iteration", "best_score",      "gbt_base_margin",
                                      "gbt_categories", "gbt_derivations", "gbt_labels",
                                      "gbt_layout",     "gbt_missing"};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (span_equal(name, span_of(own[i])))
            return true;
    return false;
}

static gbt_status read_attributes(const doc_value *attributes, model *result) {
    for (int32_t i = 0; attributes && attributes->type == DOC_OBJECT && i < attributes->count;
         i++) {
        const doc_value *each = &attributes->items[i];
        const span name = {each->name.begin,
                           each->name.begin + strnlen(each->name.begin, span_length(each->name))};
        if (is_own_attribute(name) || !each->text)
            continue;
        TRY(string_list_add(&result->attributes, name.begin, span_length(name)));
        TRY(string_list_add(&result->attributes, each->text, strlen(each->text)));
    }
    result->schema.side_margins = field_find(attributes, "gbt_base_margin") != NULL;
    TRY(read_attribute(attributes, "gbt_derivations", read_derivations, result));
    TRY(read_attribute(attributes, "gbt_missing", read_missing, result));
    TRY(read_attribute(attributes, "gbt_labels", read_classes, result));
    return read_attribute(attributes, "gbt_layout", read_layout, result);
}

/* Some of XGBoost's bindings save no feature types, and before 1.6 its CPU code ignores them; then
 * the splits tell them. Their number is bounded so that a small file can't ask for a huge table. */
static gbt_status read_kinds(const doc_value *learner, int32_t release, model *result) {
    enum { MAX_UNTYPED_FEATURES = 1 << 20 };
    schema *columns = &result->schema;
    doc_value types;
    TRY(field_sized_array(learner, "feature_types", columns->features, true, &types));
    for (int32_t f = 0; types.items && release >= RELEASE(1, 6, 0) && f < types.count; f++)
        if (types.items[f].text && strcmp(types.items[f].text, "c") == 0)
            TRY(schema_set_kind(columns, f, DERIVED_CODE));
    if (columns->kinds || columns->features > MAX_UNTYPED_FEATURES)
        return GBT_OK;
    for (int64_t t = 0; t < result->tree_count; t++)
        for (int32_t n = 0; result->trees[t].categories && n < result->trees[t].node_count; n++)
            if (result->trees[t].nodes[n].categorical)
                TRY(schema_set_kind(columns, result->trees[t].nodes[n].feature, DERIVED_CODE));
    return GBT_OK;
}

static gbt_status check_agreement(const model *self) {
    for (int64_t t = 0; t < self->tree_count; t++) {
        const tree *each = &self->trees[t];
        if (!each->categories && !self->schema.kinds)
            continue;
        for (const tree_node *node = each->nodes; node < each->nodes + each->node_count; node++)
            if (node->left && node->categorical != is_categorical(&self->schema, node->feature))
                return DAMAGED("a split on feature %d contradicts feature_types, in tree %lld",
                               node->feature, (long long)t);
    }
    label_kind labels = self->objective->labels;
    int64_t named = self->schema.classes.count;
    if (named > 0 && named != (labels == LABELS_BINARY ? 2 : self->outputs))
        return DAMAGED("%lld class names don't suit %s", (long long)named, self->objective->name);
    return GBT_OK;
}

gbt_status read_description(const doc_value *learner, const doc_value *booster, int32_t release,
                            model *result) {
    const doc_value *attributes = field_find(learner, "attributes");
    doc_value names;
    TRY(field_sized_array(learner, "feature_names", result->schema.features, true, &names));
    TRY(read_strings(&names, &result->schema.names));
    TRY(read_kinds(learner, release, result));
    TRY(read_attributes(attributes, result));
    TRY(field_find(booster, "cats")
            ? read_category_names(booster, result)
            : read_attribute(attributes, "gbt_categories", read_category_names, result));
    return check_agreement(result);
}
