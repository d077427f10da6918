/* What a column's distinct texts are, and whether they are likely to be meant as categories. */
#include "io/columns/columns.h"

typedef struct counting {
    const dictionary *cells;
    number_style style;
    double missing;
    category_stats *runs; /* [tasks] */
} counting;

static void keep_earlier(term *kept, const term *other) {
    if (other->count > 0 && (kept->count == 0 || other->line < kept->line))
        *kept = *other;
}

static void count_run(void *context, int64_t task, int thread) {
    (void)thread;
    const counting *self = context;
    category_stats own = {0};
    for (int64_t i = task * CATEGORY_RUN; i < category_run_end(task, self->cells->count); i++) {
        const term *category = &self->cells->terms[i];
        double value;
        const cell_type type = cell_classify(category->text, self->style, &value);
        own.cells[value == self->missing ? CELL_MARKER : type] += category->count;
        own.dates += looks_like_date(category->text);
        own.amounts += looks_like_formatted_number(category->text);
        keep_earlier(&own.first, category);
        if (type == CELL_TEXT)
            keep_earlier(&own.first_text, category);
    }
    self->runs[task] = own;
}

gbt_status category_stats_take(const dictionary *cells, number_style style, double missing,
                               int threads, category_stats *result) {
    const int64_t tasks = divide_up(cells->count, CATEGORY_RUN);
    category_stats *runs = ALLOCATE(category_stats, tasks);
    if (!runs)
        return OUT_OF_MEMORY();
    parallel_for(threads, tasks, count_run, &(counting){cells, style, missing, runs});
    *result = (category_stats){.categories = cells->count};
    for (const category_stats *run = runs; run < runs + tasks; run++) {
        for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
            result->cells[type] += run->cells[type];
        result->dates += run->dates;
        result->amounts += run->amounts;
        keep_earlier(&result->first, &run->first);
        keep_earlier(&result->first_text, &run->first_text);
    }
    memory_free(runs);
    return GBT_OK;
}

const char *category_stats_quantity(const category_stats *self) {
    return 2 * self->dates > self->categories     ? "dates"
           : 2 * self->amounts > self->categories ? "formatted numbers"
                                                  : NULL;
}

/* The most of these distinct texts that are numbers with one and the same currency or unit. */
static gbt_status count_amounts(const dictionary *cells, int64_t *most) {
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

gbt_status categories_suspect(const dictionary *texts, const category_stats *stats, int64_t cells,
                              const char **complaint) {
    enum { FEW_CATEGORIES = 100 };
    if (texts->count <= FEW_CATEGORIES) {
        int64_t amounts;
        TRY(count_amounts(texts, &amounts));
        *complaint = amounts > HANDFUL && 2 * amounts > texts->count ? "formatted numbers" : NULL;
        return GBT_OK;
    }
    const char *quantity = category_stats_quantity(stats);
    *complaint = quantity ? quantity : 10 * texts->count > 9 * cells ? "identifiers" : NULL;
    return GBT_OK;
}

/* Names are sorted by a hash of their folded forms, and only those that share one are compared. */
typedef struct twin_search {
    const string_list *names;
    uint64_t *items; /* [2 * names]: a hash above a position; then scratch */
} twin_search;

/* What twins have in common. */
typedef struct folded_name {
    span text;
    char *copy; /* for memory_free; NULL if the text lies in `room` */
    char room[64];
} folded_name;

static gbt_status fold(const char *name, folded_name *result) {
    span text = span_of(name);
    result->copy = NULL;
    if (span_is_ascii(text)) {
        const size_t length = span_length(text);
        char *lower = result->room;
        if (length > sizeof result->room)
            lower = result->copy = ALLOCATE(char, (int64_t)length);
        if (!lower)
            return OUT_OF_MEMORY();
        for (size_t i = 0; i < length; i++)
            lower[i] = lower_case(name[i]);
        text = (span){lower, lower + length};
    } else {
        TRY(text_normalise(text, TEXT_FOLDED, &result->copy));
        text = span_of(result->copy);
    }
    text.end -= text.begin < text.end && text.end[-1] == '.';
    result->text = text;
    return GBT_OK;
}

static gbt_status hash_run(void *context, int64_t task, int thread) {
    (void)thread;
    const twin_search *self = context;
    for (int64_t i = task * CATEGORY_RUN; i < category_run_end(task, self->names->count); i++) {
        folded_name folded;
        TRY(fold(self->names->items[i], &folded));
        self->items[i] = dictionary_spread(dictionary_key(folded.text)) >> 32 << 32 | (uint64_t)i;
        memory_free(folded.copy);
    }
    return GBT_OK;
}

/* The sort is stable, so that twins come in the order of their positions. */
static gbt_status compare_alike(const twin_search *self, dictionary *seen, int64_t twins[2]) {
    const uint64_t *items = self->items;
    const int64_t count = self->names->count;
    for (int64_t i = 0; i < count; i++) {
        const int64_t position = (uint32_t)items[i];
        const bool shared = (i > 0 && (items[i] ^ items[i - 1]) >> 32 == 0) ||
                            (i + 1 < count && (items[i] ^ items[i + 1]) >> 32 == 0);
        if (!shared || (twins[1] >= 0 && position > twins[1]))
            continue;
        folded_name folded;
        term *found;
        TRY(fold(self->names->items[position], &folded));
        gbt_status status = dictionary_add(seen, folded.text, position, 1, &found);
        memory_free(folded.copy);
        TRY(status);
        if (found->count > 1) {
            twins[0] = found->line;
            twins[1] = position;
        }
    }
    return GBT_OK;
}

gbt_status categories_find_twins(const string_list *names, int threads, int64_t twins[2]) {
    twin_search self = {names, ALLOCATE(uint64_t, 2 * names->count)};
    if (!self.items)
        return OUT_OF_MEMORY();
    dictionary seen = {0};
    twins[0] = twins[1] = -1;
    gbt_status status =
        parallel_try(threads, divide_up(names->count, CATEGORY_RUN), hash_run, &self);
    if (status == GBT_OK) {
        sort_by_high_half(self.items, self.items + names->count, names->count);
        status = compare_alike(&self, &seen, twins);
    }
    dictionary_free(&seen);
    memory_free(self.items);
    return status;
}
