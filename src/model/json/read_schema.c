/* Reads a model's feature names, kinds, categories, classes and file layout from the document. */
#include "base/memory.h"
#include "model/json/read.h"

static gbt_status read_strings(const array_field *source, string_list *result) {
    for (int64_t i = 0; i < source->count; i++) {
        json_object *item = json_object_array_get_idx(source->items, (size_t)i);
        if (!json_object_is_type(item, json_type_string))
            return DAMAGED("%s[%lld] is not a string", source->name, (long long)i);
        const char *text = json_object_get_string(item);
        TRY(string_list_add(result, text, strlen(text)));
    }
    return GBT_OK;
}

static gbt_status read_kinds(json_object *learner, schema *result) {
    array_field types;
    TRY(field_sized_array(learner, "feature_types", result->features, true, &types));
    for (int64_t f = 0; f < types.count; f++) {
        const char *type = json_object_get_string(json_object_array_get_idx(types.items, f));
        if (!type || strcmp(type, "c") != 0)
            continue;
        if (!result->kinds)
            result->kinds = ALLOCATE_ZEROED(feature_kind, result->features);
        if (!result->kinds)
            return OUT_OF_MEMORY();
        result->kinds[f].how = DERIVED_CODE;
    }
    return GBT_OK;
}

/* UBJSON holds an unsigned type's numbers as signed ones. */
static gbt_status read_integer_levels(const array_field *values, level_type type,
                                      string_list *levels) {
    for (int64_t i = 0; i < values->count; i++) {
        int64_t level;
        if (!item_is_integer(values, i, &level))
            return FAIL(GBT_ERROR_MODEL, "gbt can't use this model: its categories are neither "
                                         "text nor integers; convert them before training");
        level = as_level_type(level, type);
        TRY(type == LEVELS_UINT64 ? string_list_format(levels, "%llu", (unsigned long long)level)
                                  : string_list_format(levels, "%lld", (long long)level));
    }
    return GBT_OK;
}

/* `bytes` has room for all of `values`. */
static gbt_status split_levels(const array_field *offsets, const array_field *values, char *bytes,
                               string_list *levels) {
    for (int64_t i = 0; i < values->count; i++) {
        int32_t byte;
        TRY(item_integer(values, i, INT8_MIN, UINT8_MAX, &byte));
        if (byte == 0)
            return UNSUPPORTED("%s", "a category's name holds a NUL; rename it before training");
        bytes[i] = (char)byte;
    }
    int32_t start = 0, end;
    for (int64_t i = 1; i < offsets->count; i++, start = end) {
        TRY(item_integer(offsets, i, start, (int32_t)values->count, &end));
        TRY(string_list_add(levels, bytes + start, (size_t)(end - start)));
    }
    return GBT_OK;
}

static gbt_status read_levels(json_object *source, uint8_t *type, string_list *levels) {
    array_field offsets, values;
    TRY(field_array(source, "offsets", &offsets));
    TRY(field_array(source, "values", &values));
    int64_t count = offsets.items ? offsets.count - 1 : values.count;
    if (count > MAX_CATEGORIES)
        return FAIL(GBT_ERROR_MODEL,
                    "gbt can't use this model: a feature has %lld categories, and the limit is %d",
                    (long long)count, MAX_CATEGORIES);
    int32_t found = offsets.items ? LEVELS_TEXT : LEVELS_INT64;
    if (!offsets.items)
        TRY(field_optional_integer(source, "type", LEVELS_INT8, LEVELS_UINT64, &found));
    *type = (uint8_t)found;
    if (!offsets.items)
        return read_integer_levels(&values, found, levels);
    char *bytes = ALLOCATE(char, values.count);
    gbt_status status = bytes ? split_levels(&offsets, &values, bytes, levels) : OUT_OF_MEMORY();
    memory_free(bytes);
    return status;
}

static gbt_status read_category_names(json_object *booster, model *result) {
    schema *columns = &result->schema;
    array_field lists;
    TRY(field_sized_array(field_find(booster, "cats"), "enc", columns->features, true, &lists));
    if (lists.count == 0 || !columns->kinds)
        return GBT_OK;
    result->level_types = ALLOCATE_ZEROED(uint8_t, lists.count);
    if (!result->level_types)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < lists.count; f++)
        if (is_categorical(columns, f))
            TRY(read_levels(json_object_array_get_idx(lists.items, f), &result->level_types[f],
                            &columns->kinds[f].categories));
    return GBT_OK;
}

static gbt_status read_classes(json_object *source, model *result) {
    array_field classes;
    TRY(field_array(source, "classes", &classes));
    return read_strings(&classes, &result->schema.classes);
}

/* A role has a list of columns, or one column; or -1 or no member if it has none. */
static gbt_status read_role(json_object *source, column_role role, file_layout *layout) {
    const char *key = column_roles[role].key;
    int32_t column = -1, last = layout->columns - 1;
    if (!column_roles[role].several ||
        !json_object_is_type(field_find(source, key), json_type_array)) {
        TRY(field_optional_integer(source, key, -1, last, &column));
        return column < 0 ? GBT_OK : column_list_add(&layout->roles[role], column);
    }
    array_field places;
    TRY(field_array(source, key, &places));
    for (int64_t i = 0; i < places.count; i++) {
        TRY(item_integer(&places, i, 0, last, &column));
        TRY(column_list_add(&layout->roles[role], column));
    }
    return GBT_OK;
}

/* `taken` has a mark for each column. */
static gbt_status read_places(json_object *source, bool *taken, schema *result) {
    file_layout *layout = &result->layout;
    array_field places;
    TRY(field_sized_array(source, "feature_columns", result->features, false, &places));
    layout->feature_columns = ALLOCATE(int32_t, result->features);
    if (!layout->feature_columns)
        return OUT_OF_MEMORY();
    for (int32_t f = 0, low = 0; f < result->features; low = layout->feature_columns[f++] + 1) {
        TRY(item_integer(&places, f, low, layout->columns - 1, &layout->feature_columns[f]));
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

static gbt_status read_layout(json_object *source, model *result) {
    file_layout *layout = &result->schema.layout;
    TRY(field_integer(source, "columns", 1, MAX_COLUMNS, &layout->columns));
    array_field header;
    TRY(field_sized_array(source, "header", layout->columns, true, &header));
    TRY(read_strings(&header, &layout->names));
    bool *taken = ALLOCATE_ZEROED(bool, layout->columns);
    gbt_status status = taken ? read_places(source, taken, &result->schema) : OUT_OF_MEMORY();
    memory_free(taken);
    return status;
}

/* XGBoost's attributes are strings, so ours hold JSON objects as text. */
static gbt_status read_attribute(json_object *learner, const char *name,
                                 gbt_status (*read)(json_object *, model *), model *result) {
    json_object *attributes = field_find(learner, "attributes");
    if (!field_find(attributes, name))
        return GBT_OK;
    json_object *inner = json_tokener_parse(field_text(attributes, name));
    gbt_status status = json_object_is_type(inner, json_type_object)
                            ? read(inner, result)
                            : DAMAGED("the attribute %s doesn't hold a JSON object", name);
    json_object_put(inner);
    return status;
}

gbt_status read_schema(json_object *learner, model *result) {
    schema *columns = &result->schema;
    array_field names;
    TRY(field_sized_array(learner, "feature_names", columns->features, true, &names));
    TRY(read_strings(&names, &columns->names));
    TRY(read_kinds(learner, columns));
    columns->side_margins =
        field_find(field_find(learner, "attributes"), "gbt_base_margin") != NULL;
    TRY(read_attribute(learner, "gbt_labels", read_classes, result));
    return read_attribute(learner, "gbt_layout", read_layout, result);
}

gbt_status read_levels_by_code(json_object *learner, json_object *booster, model *result) {
    return field_find(booster, "cats")
               ? read_category_names(booster, result)
               : read_attribute(learner, "gbt_categories", read_category_names, result);
}
