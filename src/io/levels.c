/* The names of a categorical feature's levels, and their codes. */
#include "io/levels.h"

#include <math.h>

#include "base/memory.h"

/* Adds `text` in its composed form, with this value unless it is there already. */
static gbt_status add_composed(dictionary *self, span text, float value) {
    char *composed;
    term *found;
    TRY(text_normalise(text, TEXT_COMPOSED, &composed));
    gbt_status status = dictionary_add(self, span_of(composed), 0, 1, &found);
    memory_free(composed);
    if (status == GBT_OK && found->count == 1)
        found->value = value;
    return status;
}

static gbt_status find_composed(const dictionary *self, span text, float *value) {
    char *composed;
    TRY(text_normalise(text, TEXT_COMPOSED, &composed));
    const term *found = dictionary_find(self, span_of(composed));
    *value = found ? found->value : NAN;
    memory_free(composed);
    return GBT_OK;
}

static cell_type type_of(const term *cell, bool either_mark) {
    double value;
    return cell_classify(cell->text, either_mark, &value);
}

static gbt_status sort_levels(const dictionary *cells, bool either_mark, dictionary *levels) {
    bool text = false;
    for (int64_t i = 0; i < cells->count && !text; i++)
        text = type_of(&cells->terms[i], either_mark) == CELL_TEXT;
    for (int64_t i = 0; i < cells->count; i++)
        if (text || type_of(&cells->terms[i], either_mark) != CELL_MARKER)
            TRY(add_composed(levels, cells->terms[i].text, 0));
    dictionary_sort(levels, terms_by_bytes);
    for (int64_t code = 0; code < levels->count; code++)
        levels->terms[code].value = (float)code;
    return GBT_OK;
}

gbt_status levels_define(dictionary *cells, bool either_mark, string_list *names,
                         int64_t *missing) {
    dictionary levels = {0};
    gbt_status status = sort_levels(cells, either_mark, &levels);
    for (int64_t code = 0; code < levels.count && status == GBT_OK; code++) {
        span name = levels.terms[code].text;
        status = string_list_add(names, name.begin, span_length(name));
    }
    for (int64_t i = 0; i < cells->count && status == GBT_OK; i++) {
        term *cell = &cells->terms[i];
        status = find_composed(&levels, cell->text, &cell->value);
        *missing += isnan(cell->value) ? cell->count : 0;
    }
    dictionary_free(&levels);
    return status;
}

/* pandas writes 7 as 7.0 in any file where that column has a missing cell. */
static span without_zero_fraction(span text) {
    span fraction = text, whole = span_take(&fraction, '.');
    span digits = {whole.begin + (whole.begin < whole.end && *whole.begin == '-'), whole.end};
    return span_whole_number(digits) >= 0 && span_whole_number(fraction) == 0 ? whole : text;
}

static gbt_status index_names(const string_list *names, dictionary *index) {
    for (int64_t code = 0; code < names->count; code++)
        TRY(add_composed(index, span_trim(span_of(names->items[code])), (float)code));
    for (int64_t code = 0; code < names->count; code++) {
        span name = span_trim(span_of(names->items[code])), whole = without_zero_fraction(name);
        if (whole.end != name.end)
            TRY(add_composed(index, whole, (float)code));
    }
    return GBT_OK;
}

gbt_status levels_index(const schema *columns, dictionary **indexes) {
    *indexes = ALLOCATE_ZEROED(dictionary, columns->features);
    if (!*indexes)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < columns->features; f++)
        if (is_categorical(columns, f))
            TRY(index_names(&columns->kinds[f].levels, &(*indexes)[f]));
    return GBT_OK;
}

void levels_free_indexes(dictionary *indexes, int32_t features) {
    for (int32_t f = 0; indexes && f < features; f++)
        dictionary_free(&indexes[f]);
    memory_free(indexes);
}

gbt_status levels_find_alike(const dictionary *index, span text, float *code) {
    return find_composed(index, without_zero_fraction(text), code);
}

const char *levels_quantity(const dictionary *cells) {
    int64_t dates = 0, amounts = 0;
    for (int64_t i = 0; i < cells->count; i++) {
        dates += looks_like_date(cells->terms[i].text);
        amounts += looks_like_formatted_number(cells->terms[i].text);
    }
    return 2 * dates > cells->count     ? "dates"
           : 2 * amounts > cells->count ? "formatted numbers"
                                        : NULL;
}

gbt_status levels_count_amounts(const dictionary *cells, int64_t *most) {
    dictionary units = {0};
    gbt_status status = GBT_OK;
    *most = 0;
    for (int64_t i = 0; i < cells->count && status == GBT_OK; i++) {
        amount_unit unit;
        term *found;
        if (!find_unit(cells->terms[i].text, &unit))
            continue;
        status = dictionary_add(&units, span_of(unit.text), 0, 1, &found);
        if (status == GBT_OK)
            *most = max_i64(*most, found->count);
    }
    dictionary_free(&units);
    return status;
}

static gbt_status search_twins(const string_list *names, dictionary *seen, int64_t twins[2]) {
    for (int64_t i = 0; i < names->count && twins[0] < 0; i++) {
        char *folded;
        term *found;
        TRY(text_normalise(span_of(names->items[i]), TEXT_FOLDED, &folded));
        span bare = span_of(folded);
        bare.end -= bare.begin < bare.end && bare.end[-1] == '.';
        gbt_status status = dictionary_add(seen, bare, i, 1, &found);
        memory_free(folded);
        TRY(status);
        if (found->count > 1) {
            twins[0] = found->line;
            twins[1] = i;
        }
    }
    return GBT_OK;
}

gbt_status levels_find_twins(const string_list *names, int64_t twins[2]) {
    dictionary seen = {0};
    twins[0] = twins[1] = -1;
    gbt_status status = search_twins(names, &seen, twins);
    dictionary_free(&seen);
    return status;
}
