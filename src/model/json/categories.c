/* Writes and reads the names of categories, as XGBoost keeps them for recoding a data frame. */
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "model/json/parts.h"

/* What a feature's category names were in XGBoost, which matches those of one type only. The
 * integers have its numbers: signed and unsigned in turn, of 1, 2, 4 and 8 bytes. */
typedef enum names_type {
    NAMES_UNKNOWN,
    NAMES_TEXT,
    NAMES_INT8 = 9,
    NAMES_UINT8,
    NAMES_INT64 = 15,
    NAMES_UINT64
} names_type;

/* The number of an integer type that has the low bits of `value`. */
static inline int64_t as_names_type(int64_t value, names_type type) {
    int spare = 64 - (8 << (type - NAMES_INT8) / 2);
    uint64_t high = (uint64_t)value << spare;
    return (type - NAMES_INT8) % 2 ? (int64_t)(high >> spare) : (int64_t)high >> spare;
}

static long long name_number(const char *name) {
    return strtoll(name, NULL, 10);
}

static bool all_of_type(const string_list *names, names_type type) {
    for (int64_t i = 0; i < names->count; i++) {
        char plain[NUMBER_TEXT_SIZE];
        snprintf(plain, sizeof plain, "%lld",
                 (long long)as_names_type(name_number(names->items[i]), type));
        if (strcmp(plain, names->items[i]) != 0)
            return false;
    }
    return names->count > 0;
}

/* The type that a loaded model had, while its names fit that; else the one that pandas reads. */
static names_type type_of_names(const model *self, int64_t feature) {
    const string_list *names = &self->schema.kinds[feature].categories;
    names_type had = self->names_types ? self->names_types[feature] : NAMES_UNKNOWN;
    if (had == NAMES_TEXT || (had != NAMES_UNKNOWN && all_of_type(names, had)))
        return had;
    return all_of_type(names, NAMES_INT64) ? NAMES_INT64 : NAMES_TEXT;
}

static void put_names(document *doc, const model *self, int64_t feature) {
    static const doc_type by_width[] = {DOC_INT8, DOC_INT16, DOC_INT32, DOC_INT64};
    const string_list *names = &self->schema.kinds[feature].categories;
    names_type type = type_of_names(self, feature);
    doc_open_object(doc, NULL);
    if (type == NAMES_TEXT) {
        int64_t offset = 0;
        PUT_ARRAY(doc, "offsets", DOC_INT32, names->count + (names->count > 0), doc_integer,
                  offset += i > 0 ? (int64_t)strlen(names->items[i - 1]) : 0);
        doc_open_array(doc, "values", DOC_INT8);
        for (int64_t i = 0; i < names->count; i++)
            for (const char *byte = names->items[i]; *byte; byte++)
                doc_integer(doc, (signed char)*byte);
        doc_close_array(doc);
    } else {
        doc_type items = type == NAMES_UINT8 ? DOC_UINT8 : by_width[(type - NAMES_INT8) / 2];
        doc_number(doc, "type", type);
        PUT_ARRAY(doc, "values", items, names->count, doc_integer, name_number(names->items[i]));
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
    return (name_number(a) > name_number(b)) - (name_number(a) < name_number(b));
}

typedef struct name_order {
    const string_list *names;
    int (*compare)(const char *, const char *);
} name_order;

static int compare_codes(const void *left, const void *right, void *context) {
    const name_order *order = context;
    int32_t first = *(const int32_t *)left, second = *(const int32_t *)right;
    int sign = order->compare(order->names->items[first], order->names->items[second]);
    return sign ? sign : first - second;
}

int32_t *sorted_codes(const string_list *names, int (*compare)(const char *, const char *)) {
    int32_t *codes = ALLOCATE(int32_t, names->count);
    if (!codes)
        return NULL;
    bool ordered = true;
    for (int32_t i = 0; i < names->count; i++) {
        codes[i] = i;
        ordered &= i == 0 || compare(names->items[i - 1], names->items[i]) <= 0;
    }
    if (!ordered)
        qsort_r(codes, (size_t)names->count, sizeof *codes, compare_codes,
                &(name_order){names, compare});
    return codes;
}

static void put_sorted_codes(document *doc, const model *self, int64_t feature) {
    const string_list *names = &self->schema.kinds[feature].categories;
    bool text = type_of_names(self, feature) == NAMES_TEXT;
    int32_t *codes = sorted_codes(names, text ? compare_signed_bytes : compare_numbers);
    if (!codes)
        buffer_fail(doc->out, OUT_OF_MEMORY());
    for (int32_t i = 0; codes && i < names->count; i++)
        doc_integer(doc, codes[i]);
    memory_free(codes);
}

bool names_categories(const schema *columns) {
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
    PUT_ARRAY(doc, "enc", DOC_ANY, features, put_names, self, i);
    PUT_ARRAY(doc, "feature_segments", DOC_INT32, features + (features > 0), doc_integer,
              offset += i > 0 ? kinds[i - 1].categories.count : 0);
    PUT_ARRAY(doc, "sorted_idx", DOC_INT32, features, put_sorted_codes, self, i);
    doc_close_object(doc);
}

/* UBJSON holds an unsigned type's numbers as signed ones. */
static gbt_status read_integer_names(const doc_value *values, names_type type, string_list *names) {
    for (int64_t i = 0; i < values->count; i++) {
        int64_t name;
        if (!item_is_integer(values, i, &name))
            return UNSUPPORTED("%s", "its categories are neither text nor integers; convert them "
                                     "before training");
        name = as_names_type(name, type);
        TRY(type == NAMES_UINT64 ? string_list_format(names, "%llu", (unsigned long long)name)
                                 : string_list_format(names, "%lld", (long long)name));
    }
    return GBT_OK;
}

/* `bytes` has room for all of `values`. */
static gbt_status split_names(const doc_value *offsets, const doc_value *values, char *bytes,
                              string_list *names) {
    for (int64_t i = 0; i < values->count; i++) {
        int32_t byte;
        TRY(item_integer(values, i, INT8_MIN, UINT8_MAX, &byte));
        if (byte == 0)
            return UNSUPPORTED("%s", "a category's name holds a NUL; rename it before training");
        bytes[i] = (char)byte;
    }
    int32_t start = 0, end;
    for (int64_t i = 1; i < offsets->count; i++, start = end) {
        TRY(item_integer(offsets, i, start, values->count, &end));
        TRY(string_list_add(names, bytes + start, (size_t)(end - start)));
    }
    return GBT_OK;
}

static gbt_status read_names(const doc_value *source, uint8_t *type, string_list *names) {
    doc_value offsets, values;
    TRY(field_array(source, "offsets", &offsets));
    TRY(field_array(source, "values", &values));
    const bool text = offsets.type == DOC_ARRAY;
    int32_t count = text ? offsets.count - 1 : values.count, found = NAMES_INT64;
    if (count > MAX_CATEGORIES)
        return UNSUPPORTED("a feature has %d categories, and the limit is %d", count,
                           MAX_CATEGORIES);
    if (!text) {
        TRY(field_optional_integer(source, "type", NAMES_INT8, NAMES_UINT64, &found));
        *type = (uint8_t)found;
        return read_integer_names(&values, found, names);
    }
    *type = NAMES_TEXT;
    char *bytes = ALLOCATE(char, values.count);
    gbt_status status = bytes ? split_names(&offsets, &values, bytes, names) : OUT_OF_MEMORY();
    memory_free(bytes);
    return status;
}

gbt_status read_category_names(const doc_value *parent, model *result) {
    schema *columns = &result->schema;
    doc_value lists;
    TRY(field_sized_array(field_find(parent, "cats"), "enc", columns->features, true, &lists));
    if (lists.count == 0 || !columns->kinds)
        return GBT_OK;
    result->names_types = ALLOCATE_ZEROED(uint8_t, lists.count);
    if (!result->names_types)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < lists.count; f++)
        if (is_categorical(columns, f))
            TRY(read_names(item_find(&lists, f), &result->names_types[f],
                           &columns->kinds[f].categories));
    return GBT_OK;
}
