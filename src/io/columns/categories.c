/* The names of a feature's categories, and their codes. */
#include "io/columns/columns.h"

/* Replaces `text` by its composed form. That lies in `*copy`, for memory_free, unless it is NULL.
 */
static gbt_status compose(span *text, char **copy) {
    *copy = NULL;
    if (span_is_ascii(*text))
        return GBT_OK;
    TRY(text_normalise(*text, TEXT_COMPOSED, copy));
    *text = span_of(*copy);
    return GBT_OK;
}

/* Adds `text` with this value, unless it is there already. */
static gbt_status add_name(dictionary *self, span text, float value) {
    term *found;
    TRY(dictionary_add(self, text, 0, 1, &found));
    if (found->count == 1)
        found->value = value;
    return GBT_OK;
}

static gbt_status add_composed(dictionary *self, span text, float value) {
    char *copy;
    TRY(compose(&text, &copy));
    const gbt_status status = add_name(self, text, value);
    memory_free(copy);
    return status;
}

typedef struct naming {
    dictionary *cells;
    missing_cells missing;
    const char **composed; /* [cells]: a cell's own text, or a copy; NULL if it is no category */
    uint64_t *order;       /* [2 * cells]: a cell for each code, in the end */
    string_list *names;
} naming;

static bool is_missing(missing_cells missing, span text) {
    double number = NAN;
    if (!isnan(missing.number))
        (void)cell_classify(text, missing.style, &number);
    return number == missing.number || (missing.markers && is_marker(text));
}

static gbt_status compose_run(void *context, int64_t task, int thread) {
    (void)thread;
    const naming *self = context;
    for (int64_t i = task * CATEGORY_RUN; i < category_run_end(task, self->cells->count); i++) {
        span text = self->cells->terms[i].text;
        char *copy;
        self->cells->terms[i].value = NAN;
        if (is_missing(self->missing, text))
            continue;
        TRY(compose(&text, &copy));
        self->composed[i] = text.begin;
    }
    return GBT_OK;
}

/* Returns their number. */
static int64_t give_codes(const naming *self) {
    uint64_t *order = self->order;
    int64_t count = 0, codes = 0;
    for (int64_t i = 0; i < self->cells->count; i++)
        if (self->composed[i])
            order[count++] = (uint64_t)i;
    sort_strings(self->composed, order, order + count, count);
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(self->composed[order[i]], self->composed[order[codes - 1]]) != 0)
            order[codes++] = order[i];
        self->cells->terms[order[i]].value = (float)(codes - 1);
    }
    return codes;
}

/* Names are allocated in their own order, in which all later steps go through them. */
static gbt_status name_run(void *context, int64_t task, int thread) {
    (void)thread;
    const naming *self = context;
    const int64_t first = task * CATEGORY_RUN,
                  count = category_run_end(task, self->names->count) - first;
    const char *sources[CATEGORY_RUN];
    for (int64_t i = 0; i < count; i++)
        __builtin_prefetch(sources[i] = self->composed[self->order[first + i]]);
    char **names = self->names->items + first;
    for (int64_t i = 0; i < count; i++) {
        names[i] = string_copy(sources[i], strlen(sources[i]));
        if (!names[i])
            return OUT_OF_MEMORY();
    }
    return GBT_OK;
}

static gbt_status name_categories(naming *self, int threads) {
    TRY(parallel_try(threads, divide_up(self->cells->count, CATEGORY_RUN), compose_run, self));
    const int64_t codes = give_codes(self);
    char **items = ALLOCATE_ZEROED(char *, codes);
    if (!items)
        return OUT_OF_MEMORY();
    *self->names = (string_list){items, codes, codes};
    return parallel_try(threads, divide_up(codes, CATEGORY_RUN), name_run, self);
}

gbt_status categories_define(dictionary *cells, missing_cells missing, int threads,
                             string_list *names) {
    naming self = {cells, missing, ALLOCATE_ZEROED(const char *, cells->count),
                   ALLOCATE(uint64_t, 2 * cells->count), names};
    gbt_status status =
        self.composed && self.order ? name_categories(&self, threads) : OUT_OF_MEMORY();
    for (int64_t i = 0; self.composed && i < cells->count; i++)
        if (self.composed[i] != cells->terms[i].text.begin)
            memory_free((char *)self.composed[i]);
    memory_free(self.composed);
    memory_free(self.order);
    return status;
}

/* pandas writes 7 as 7.0 in any file where that column has a missing cell. */
static span without_zero_fraction(span text) {
    span fraction = text, whole = span_take(&fraction, '.');
    span digits = {whole.begin + (whole.begin < whole.end && *whole.begin == '-'), whole.end};
    return span_whole_number(digits) >= 0 && span_whole_number(fraction) == 0 ? whole : text;
}

/* pandas writes True, spreadsheets TRUE, and databases true. */
static span with_plain_truth(span text) {
    return span_is_word(text, "true")    ? span_of("true")
           : span_is_word(text, "false") ? span_of("false")
                                         : text;
}

static span plainer_form(span text) {
    return with_plain_truth(without_zero_fraction(text));
}

/* A name stands for itself, and for its plainer forms unless those are other categories. */
static gbt_status index_names(const string_list *names, dictionary *index) {
    TRY(dictionary_reserve(index, names->count));
    for (int64_t code = 0; code < names->count; code++)
        TRY(add_name(index, span_of(names->items[code]), (float)code));
    for (int64_t code = 0; code < names->count; code++) {
        const span name = span_of(names->items[code]);
        if (!span_is_ascii(name) || span_length(span_trim(name)) < span_length(name))
            TRY(add_composed(index, span_trim(name), (float)code));
    }
    for (int64_t code = 0; code < names->count; code++) {
        span name = span_trim(span_of(names->items[code])), plainer = plainer_form(name);
        if (plainer.end != name.end)
            TRY(add_composed(index, plainer, (float)code));
    }
    return GBT_OK;
}

gbt_status categories_index(const schema *columns, dictionary **indexes) {
    *indexes = ALLOCATE_ZEROED(dictionary, columns->features);
    if (!*indexes)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < columns->features; f++)
        if (is_categorical(columns, f))
            TRY(index_names(&columns->kinds[f].categories, &(*indexes)[f]));
    return GBT_OK;
}

void categories_free_indexes(dictionary *indexes, int32_t features) {
    for (int32_t f = 0; indexes && f < features; f++)
        dictionary_free(&indexes[f]);
    memory_free(indexes);
}

gbt_status categories_find(const dictionary *index, span text, float *code) {
    const term *found = dictionary_find(index, text);
    if (!found) {
        char *copy;
        text = plainer_form(text);
        TRY(compose(&text, &copy));
        found = dictionary_find(index, text);
        memory_free(copy);
    }
    *code = found ? found->value : NAN;
    return GBT_OK;
}
