/* The public functions on a model's categories, attributes and nodes. */
#include <stdatomic.h>

#include "api/handles.h"
#include "io/columns/dictionary.h"

gbt_status gbt_model_categories(const gbt_model *booster, int64_t feature,
                                const char *const **names, int64_t *count) {
    NOT_NULL(booster);
    NOT_NULL(names);
    NOT_NULL(count);
    const schema *columns = &booster->model.schema;
    REQUIRE(feature >= 0 && feature < columns->features, "the model has no such feature");
    *names = columns->kinds ? (const char *const *)columns->kinds[feature].categories.items : NULL;
    *count = columns->kinds ? columns->kinds[feature].categories.count : 0;
    return GBT_OK;
}

void category_codes_free(dictionary *codes, int32_t features) {
    for (int32_t f = 0; codes && f < features; f++)
        dictionary_free(&codes[f]);
    memory_free(codes);
}

/* A term's line is the first code that has its name. */
static gbt_status index_categories(const schema *columns, dictionary *codes) {
    for (int32_t f = 0; f < columns->features; f++) {
        const string_list *names = &columns->kinds[f].categories;
        TRY(dictionary_reserve(&codes[f], names->count));
        for (int64_t code = 0; code < names->count; code++)
            TRY(dictionary_add(&codes[f], span_of(names->items[code]), code, 1, NULL));
    }
    return GBT_OK;
}

/* NULL if memory ran out. Threads that come first together each make them, and one's are kept. */
static const dictionary *category_codes(gbt_model *booster) {
    dictionary *kept = atomic_load(&booster->category_codes);
    if (kept)
        return kept;
    const schema *columns = &booster->model.schema;
    dictionary *made = ALLOCATE_ZEROED(dictionary, columns->features);
    if (made && index_categories(columns, made) == GBT_OK &&
        atomic_compare_exchange_strong(&booster->category_codes, &kept, made))
        return made;
    category_codes_free(made, columns->features);
    return kept;
}

float gbt_model_category_code(const gbt_model *booster, int64_t feature, const char *name) {
    const char *const *names;
    int64_t count;
    if (!name || gbt_model_categories(booster, feature, &names, &count) != GBT_OK || count == 0)
        return NAN;
    const dictionary *codes = category_codes((gbt_model *)booster);
    if (codes) {
        const term *found = dictionary_find(&codes[feature], span_of(name));
        return found ? (float)found->line : NAN;
    }
    for (int64_t code = 0; code < count; code++) /* no failure may pass for a missing value */
        if (strcmp(names[code], name) == 0)
            return (float)code;
    return NAN;
}
