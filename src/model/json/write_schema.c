/* Writes a model's attributes, feature names and category names into the document. */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "model/json/write.h"

static long long level_number(const char *level) {
    return strtoll(level, NULL, 10);
}

static bool all_of_type(const string_list *levels, level_type type) {
    for (int64_t i = 0; i < levels->count; i++) {
        char plain[NUMBER_TEXT_SIZE];
        snprintf(plain, sizeof plain, "%lld",
                 (long long)as_level_type(level_number(levels->items[i]), type));
        if (strcmp(plain, levels->items[i]) != 0)
            return false;
    }
    return levels->count > 0;
}

/* The type that a loaded model had, while its names fit that; else the one that pandas reads. */
static level_type type_of_levels(const model *self, int64_t feature) {
    const string_list *levels = &self->schema.kinds[feature].categories;
    level_type had = self->level_types ? self->level_types[feature] : LEVELS_UNKNOWN;
    if (had == LEVELS_TEXT || (had != LEVELS_UNKNOWN && all_of_type(levels, had)))
        return had;
    return all_of_type(levels, LEVELS_INT64) ? LEVELS_INT64 : LEVELS_TEXT;
}

static void put_text_levels(document *doc, const string_list *levels) {
    int64_t offset = 0;
    PUT_ARRAY(doc, "offsets", ITEMS_INT32, levels->count + (levels->count > 0), doc_integer,
              offset += i > 0 ? (int64_t)strlen(levels->items[i - 1]) : 0);
    doc_open_array(doc, "values", ITEMS_INT8);
    for (int64_t i = 0; i < levels->count; i++)
        for (const char *byte = levels->items[i]; *byte; byte++)
            doc_integer(doc, (signed char)*byte);
    doc_close_array(doc);
}

static void put_levels(document *doc, const model *self, int64_t feature) {
    static const item_type by_width[] = {ITEMS_INT8, ITEMS_INT16, ITEMS_INT32, ITEMS_INT64};
    const string_list *levels = &self->schema.kinds[feature].categories;
    level_type type = type_of_levels(self, feature);
    doc_open_object(doc, NULL);
    if (type == LEVELS_TEXT) {
        put_text_levels(doc, levels);
    } else {
        item_type items = type == LEVELS_UINT8 ? ITEMS_UINT8 : by_width[(type - LEVELS_INT8) / 2];
        doc_key(doc, "type");
        doc_integer(doc, type);
        PUT_ARRAY(doc, "values", items, levels->count, doc_integer, level_number(levels->items[i]));
    }
    doc_close_object(doc);
}

/* XGBoost searches its names in this order, and misses some beyond ASCII in any other. */
static int compare_signed_bytes(const char *a, const char *b) {
    while (*a && *a == *b)
        a++, b++;
    return *a && *b ? (signed char)*a - (signed char)*b : (*a != '\0') - (*b != '\0');
}

static int compare_numbers(const char *a, const char *b) {
    return (level_number(a) > level_number(b)) - (level_number(a) < level_number(b));
}

typedef struct level_order {
    const string_list *levels;
    int (*compare)(const char *, const char *);
} level_order;

static int compare_codes(const void *left, const void *right, void *context) {
    const level_order *order = context;
    int32_t first = *(const int32_t *)left, second = *(const int32_t *)right;
    int sign = order->compare(order->levels->items[first], order->levels->items[second]);
    return sign ? sign : first - second;
}

int32_t *sorted_codes(const string_list *levels, int (*compare)(const char *, const char *)) {
    int32_t *codes = ALLOCATE(int32_t, levels->count);
    if (!codes)
        return NULL;
    bool ordered = true;
    for (int32_t i = 0; i < levels->count; i++) {
        codes[i] = i;
        ordered &= i == 0 || compare(levels->items[i - 1], levels->items[i]) <= 0;
    }
    if (!ordered)
        qsort_r(codes, (size_t)levels->count, sizeof *codes, compare_codes,
                &(level_order){levels, compare});
    return codes;
}

static void put_sorted_codes(document *doc, const model *self, int64_t feature) {
    const string_list *levels = &self->schema.kinds[feature].categories;
    bool text = type_of_levels(self, feature) == LEVELS_TEXT;
    int32_t *codes = sorted_codes(levels, text ? compare_signed_bytes : compare_numbers);
    if (!codes)
        buffer_fail(doc->out, OUT_OF_MEMORY());
    for (int32_t i = 0; codes && i < levels->count; i++)
        doc_integer(doc, codes[i]);
    memory_free(codes);
}

static bool names_categories(const schema *columns) {
    for (int32_t f = 0; columns->kinds && f < columns->features; f++)
        if (columns->kinds[f].categories.count > 0)
            return true;
    return false;
}

void put_category_names(document *doc, const model *self) {
    const schema *columns = &self->schema;
    const feature_kind *kinds = columns->kinds;
    int64_t features = names_categories(columns) ? columns->features : 0, offset = 0;
    doc_open_object(doc, "cats");
    PUT_ARRAY(doc, "enc", ITEMS_ANY, features, put_levels, self, i);
    PUT_ARRAY(doc, "feature_segments", ITEMS_INT32, features + (features > 0), doc_integer,
              offset += i > 0 ? kinds[i - 1].categories.count : 0);
    PUT_ARRAY(doc, "sorted_idx", ITEMS_INT32, features, put_sorted_codes, self, i);
    doc_close_object(doc);
}

/* The label and the weight are always there, as -1 if they have no column. */
static void put_role(document *doc, column_role role, const column_list *list) {
    if (list->count > 1) {
        PUT_ARRAY(doc, column_roles[role].key, ITEMS_ANY, list->count, doc_integer, list->items[i]);
    } else if (list->count == 1 || role == ROLE_LABEL || role == ROLE_WEIGHT) {
        doc_key(doc, column_roles[role].key);
        doc_integer(doc, list->count ? list->items[0] : -1);
    }
}

static void put_layout(document *doc, const model *self) {
    const schema *columns = &self->schema;
    const file_layout *layout = &columns->layout;
    doc_key(doc, "columns");
    doc_integer(doc, layout->columns);
    PUT_ARRAY(doc, "feature_columns", ITEMS_ANY, columns->features, doc_integer,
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
    if (columns->classes.count > 0)
        put_attribute(doc, "gbt_labels", put_classes, self);
    if (columns->layout.columns > 0)
        put_attribute(doc, "gbt_layout", put_layout, self);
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
    PUT_ARRAY(doc, "feature_types", ITEMS_ANY, typed ? columns->features : 0, doc_string,
              is_categorical(columns, (int32_t)i) ? "c" : "float");
}
