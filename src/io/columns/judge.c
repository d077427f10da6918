/* Judges columns once all their cells are known, and codes their categories. */
#include "io/columns/columns.h"

typedef gbt_status column_step(column_set *self, text_column *column, int threads);

typedef struct column_pass {
    column_set *set;
    column_step *step;
    int64_t large; /* a column with more categories has all threads to itself */
} column_pass;

static gbt_status small_column_task(void *context, int64_t task, int thread) {
    (void)thread;
    const column_pass *self = context;
    text_column *column = &self->set->texts[task];
    return column->cells->count > self->large ? GBT_OK : self->step(self->set, column, 1);
}

/* Sorting a column's categories is serial, so columns go side by side unless one has a good part of
 * all the categories. */
static gbt_status each_text_column(column_set *self, column_step *step) {
    enum { MOST_GAIN = 4 };
    const int threads = self->owner->threads;
    int64_t categories = 0;
    for (int32_t i = 0; i < self->text_count; i++)
        categories += self->texts[i].cells->count;
    column_pass all = {self, step, max_i64(CATEGORY_RUN, categories / min_i32(threads, MOST_GAIN))};
    for (int32_t i = 0; i < self->text_count; i++)
        if (self->texts[i].cells->count > all.large)
            TRY(step(self, &self->texts[i], threads));
    return parallel_try(threads, self->text_count, small_column_task, &all);
}

static gbt_status take_category_stats(column_set *self, text_column *column, int threads) {
    return category_stats_take(column->cells, self->owner->style, self->owner->params->missing,
                               threads, &column->stats);
}

static gbt_status list_text_columns(column_set *self) {
    int64_t room = 0;
    for (int32_t f = 0; f < self->fields.count; f++) {
        if (self->fields.items[f].kind != FIELD_TEXT)
            continue;
        TRY(RESERVE(self->texts, room, self->text_count + 1));
        self->texts[self->text_count++] =
            (text_column){.field = f, .cells = &self->sums[f].categories, .twins = {-1, -1}};
    }
    return each_text_column(self, take_category_stats);
}

static gbt_status judge_categories(column_set *self, const text_column *texts,
                                   const column_stats *all) {
    input *file = &self->owner->file;
    dictionary *categories = texts->cells;
    const int32_t column = self->fields.items[texts->field].column;
    const column_name name = columns_name(self, column), word = columns_argument(self, column);
    if (categories->count > MAX_CATEGORIES) {
        dictionary_sort(categories, terms_by_line);
        input_fault(file, categories->terms[MAX_CATEGORIES].line,
                    "column %s has more than %d distinct texts, too many for categories; add "
                    "ignore_columns=%s",
                    name.text, MAX_CATEGORIES, word.text);
        return GBT_OK;
    }
    const char *complaint = NULL;
    int64_t cells = 0;
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        cells += texts->stats.cells[type];
    if (!self->listed[column])
        TRY(categories_suspect(categories, &texts->stats, cells, &complaint));
    if (complaint)
        input_fault(
            file, all->text_line,
            "column %s has %lld distinct texts such as \"%s\", which look like %s; write plain "
            "numbers, or add ignore_columns=%s, or categorical_columns=%s if they are categories",
            name.text, (long long)categories->count, all->text, complaint, word.text, word.text);
    return GBT_OK;
}

static void report_text(column_set *self, int32_t column, const column_stats *all) {
    input *file = &self->owner->file;
    const column_name name = columns_name(self, column), word = columns_argument(self, column);
    input_fault(file, all->text_line,
                "column %s has \"%s\" among numbers; write a plain number or leave the cell "
                "empty, or add categorical_columns=%s or ignore_columns=%s",
                name.text, all->text, word.text, word.text);
}

/* `column` is NULL unless the field is FIELD_TEXT. */
static gbt_status judge_column(column_set *self, int32_t which, const text_column *column,
                               bool *again) {
    static const category_stats none;
    const category_stats *stats = column ? &column->stats : &none;
    const field source = self->fields.items[which];
    column_stats *all = &self->sums[which];
    if (stats->first_text.count > 0)
        TRY(column_stats_add(all, CELL_TEXT, stats->first_text.text, stats->first_text.line, 0));
    const int64_t texts = all->cells[CELL_TEXT] + stats->cells[CELL_TEXT];
    const int64_t numbers = job_rows(self->owner) - texts - all->cells[CELL_BLANK] -
                            all->cells[CELL_MARKER] - stats->cells[CELL_MARKER];
    const bool numeric = numbers > texts && !self->listed[source.column];
    if (numeric && texts > 0)
        report_text(self, source.column, all);
    else if (column)
        TRY(judge_categories(self, column, all));
    else if (texts > 0)
        *again = self->has_text[source.column] = true;
    return GBT_OK;
}

gbt_status columns_judge(column_set *self, bool *again) {
    *again = false;
    if (self->owner->request->like)
        return precision_judge(self->owner, self->fields.features, again);
    TRY(list_text_columns(self));
    for (int32_t f = 0, i = 0; f < self->fields.count; f++)
        TRY(judge_column(
            self, f, self->fields.items[f].kind == FIELD_TEXT ? &self->texts[i++] : NULL, again));
    return *again ? GBT_OK : precision_judge(self->owner, self->fields.features, again);
}

static string_list *names_of(const column_set *self, const text_column *column) {
    return &self->owner->result->schema.kinds[self->fields.items[column->field].feature].categories;
}

/* Categories that are allowed, but perhaps not what was meant. */
static gbt_status raise_doubts(column_set *self, const text_column *texts) {
    enum { MOST_DOUBTS = 4 };
    const int32_t column = self->fields.items[texts->field].column;
    if (self->listed[column] || self->doubts.count >= MOST_DOUBTS)
        return GBT_OK;
    column_name name = columns_name(self, column);
    const char *quantity = category_stats_quantity(&texts->stats);
    if (quantity)
        return string_list_format(
            &self->doubts, "column %s is categorical, though it seems to hold %s such as \"%.*s\"",
            name.text, quantity, SHOWN(texts->stats.first.text));
    if (texts->twins[0] < 0)
        return GBT_OK;
    char *const *names = names_of(self, texts)->items;
    span first = span_of(names[texts->twins[0]]), second = span_of(names[texts->twins[1]]);
    return string_list_format(&self->doubts,
                              "column %s has \"%.*s\" and \"%.*s\" as two categories", name.text,
                              SHOWN(first), SHOWN(second));
}

/* In a column without other text, missing markers are what they say. */
static bool markers_are_categories(const text_column *column) {
    return column->stats.cells[CELL_TEXT] > 0;
}

static gbt_status code_column(column_set *self, text_column *column, int threads) {
    string_list *names = names_of(self, column);
    const missing_cells missing = {!markers_are_categories(column), self->owner->params->missing,
                                   self->owner->style};
    TRY(categories_define(column->cells, missing, threads, names));
    return self->listed[self->fields.items[column->field].column]
               ? GBT_OK
               : categories_find_twins(names, threads, column->twins);
}

static void pass_on_codes(void *context, int64_t task, int thread) {
    (void)thread;
    const column_set *self = context;
    const text_column *column = &self->texts[task / self->owner->threads];
    column_stats *own = self->per_thread[task % self->owner->threads];
    if (own && own != self->sums)
        dictionary_take_values(&own[column->field].categories, column->cells);
}

void columns_recode(const column_set *self, const chunk *part, int32_t which, float *features,
                    int64_t count, int64_t stride) {
    const field source = self->fields.items[which];
    const term *terms = self->per_thread[part->thread][which].categories.terms;
    for (int64_t at = 0; at < count * stride; at += stride) {
        if (!isnan(features[at]))
            features[at] = terms[(int32_t)features[at]].value;
        if (!source.as_is)
            (void)field_derive(&self->fields, &source, features[at], &features[at]);
    }
}

static gbt_status recode_chunk(void *context, chunk *part, int thread) {
    (void)thread;
    const column_set *self = context;
    const int64_t width = self->fields.features;
    float *rows = self->owner->result->values + part->first_row * width;
    for (const text_column *text = self->texts; text < self->texts + self->text_count; text++)
        columns_recode(self, part, text->field, rows + self->fields.items[text->field].feature,
                       part->rows, width);
    return GBT_OK;
}

static gbt_status count_missing(column_set *self) {
    for (int32_t f = 0; f < self->fields.count; f++) {
        const column_stats *all = &self->sums[f];
        self->missing += all->cells[CELL_BLANK] + all->cells[CELL_MARKER];
        if (self->fields.items[f].kind != FIELD_KNOWN || all->cells[CELL_TEXT] == 0)
            continue;
        self->unseen += all->cells[CELL_TEXT];
        TRY(string_list_format(&self->unseen_examples, "\"%s\" in %s", all->text,
                               columns_name(self, self->fields.items[f].column).text));
    }
    for (int32_t i = 0; i < self->text_count; i++)
        if (!markers_are_categories(&self->texts[i]))
            self->missing += self->texts[i].stats.cells[CELL_MARKER];
    return GBT_OK;
}

gbt_status columns_code_categories(column_set *self) {
    reading *owner = self->owner;
    TRY(count_missing(self));
    if (self->text_count == 0)
        return GBT_OK;
    TRY(each_text_column(self, code_column));
    for (int32_t i = 0; i < self->text_count; i++)
        TRY(raise_doubts(self, &self->texts[i]));
    if (owner->result->values || owner->request->arrow)
        parallel_for(owner->threads, (int64_t)self->text_count * owner->threads, pass_on_codes,
                     self);
    return owner->result->values ? chunks_each(owner, recode_chunk, self) : GBT_OK;
}
