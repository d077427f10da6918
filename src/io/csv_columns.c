/* Judges a CSV file's columns once all their cells are known, and codes their categories. */
#include <math.h>

#include "base/memory.h"
#include "io/chunks.h"
#include "io/csv.h"
#include "io/levels.h"

/* Adds up what the workers met in one feature's column. The levels come in order of appearance. */
static gbt_status gather(const csv *self, int32_t feature, tally *all) {
    for (int t = 0; t <= self->owner->threads; t++) {
        if (!self->workers[t].tallies)
            continue;
        const tally *part = &self->workers[t].tallies[feature];
        for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
            if (part->cells[type])
                TRY(tally_add(all, type, span_of(part->text ? part->text : ""), part->text_line,
                              part->cells[type]));
        TRY(dictionary_absorb(&all->levels, &part->levels));
    }
    dictionary_sort(&all->levels, terms_by_line);
    return GBT_OK;
}

void tally_free(tally *self) {
    dictionary_free(&self->levels);
    memory_free(self->text);
}

/* Runs `step` on the gathered tally of each feature. */
typedef gbt_status column_step(csv *self, int32_t feature, tally *all, void *context);

static gbt_status each_column(csv *self, column_step *step, void *context) {
    for (int32_t f = 0; f < self->features; f++) {
        tally all = {0};
        gbt_status status = gather(self, f, &all);
        if (status == GBT_OK)
            status = step(self, f, &all, context);
        tally_free(&all);
        TRY(status);
    }
    return GBT_OK;
}

static gbt_status put_tally(csv *self, int32_t feature, tally *all, void *context) {
    (void)self;
    int64_t cells = all->levels.count;
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        cells += all->cells[type];
    if (cells == 0)
        return GBT_OK;
    put_number(context, feature);
    put_number(context, all->text_line);
    put_text(context, all->text);
    put_items(context, all->cells, CELL_TYPES, sizeof(int64_t));
    dictionary_put(&all->levels, context);
    return GBT_OK;
}

static gbt_status take_tally(void *context, byte_reader *bytes) {
    const csv *self = context;
    tally *sum =
        &self->workers[self->owner->threads].tallies[take_number(bytes, 0, self->features - 1)];
    const int64_t line = take_number(bytes, 0, INT64_MAX);
    const span text = span_of(take_text(bytes));
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++) {
        const int64_t count = take_number(bytes, 0, INT64_MAX);
        if (count > 0)
            TRY(tally_add(sum, type, text, line, count));
    }
    return dictionary_take(&sum->levels, bytes);
}

gbt_status csv_share_tallies(csv *self) {
    communicator *hosts = self->owner->params->hosts;
    if (host_count(hosts) == 1)
        return GBT_OK;
    byte_writer mine = {0};
    mine.failed |= each_column(self, put_tally, &mine) != GBT_OK;
    tally *others = ALLOCATE_ZEROED(tally, self->features);
    self->workers[self->owner->threads].tallies = others;
    mine.failed |= !others;
    return share_bytes(hosts, &mine, take_tally, self);
}

/* What a column holds instead of categories, or NULL. */
static gbt_status find_false_categories(const dictionary *levels, const char **complaint) {
    enum { HANDFUL = 10, FEW_LEVELS = 100 };
    int64_t cells = 0, amounts = 0;
    if (levels->count <= FEW_LEVELS) {
        TRY(levels_count_amounts(levels, &amounts));
        *complaint = amounts > HANDFUL && 2 * amounts > levels->count ? "formatted numbers" : NULL;
        return GBT_OK;
    }
    for (int64_t i = 0; i < levels->count; i++)
        cells += levels->terms[i].count;
    const char *quantity = levels_quantity(levels);
    *complaint = quantity ? quantity : 10 * levels->count > 9 * cells ? "identifiers" : NULL;
    return GBT_OK;
}

static gbt_status judge_levels(csv *self, int32_t column, const tally *all) {
    input *file = &self->owner->file;
    const dictionary *levels = &all->levels;
    column_name name = csv_column_name(self, column);
    if (levels->count > MAX_CATEGORIES) {
        input_fault(file, levels->terms[MAX_CATEGORIES].line,
                    "column %s has more than %d distinct texts, too many for categories; add "
                    "ignore_columns=%s",
                    name.text, MAX_CATEGORIES, name.text);
        return GBT_OK;
    }
    const char *complaint = NULL;
    if (!self->listed[column])
        TRY(find_false_categories(levels, &complaint));
    if (complaint)
        input_fault(
            file, all->text_line,
            "column %s has %lld distinct texts such as \"%s\", which look like %s; write plain "
            "numbers, or add ignore_columns=%s, or categorical_columns=%s if they are categories",
            name.text, (long long)levels->count, all->text, complaint, name.text, name.text);
    return GBT_OK;
}

static void report_text(csv *self, int32_t column, const tally *all) {
    input *file = &self->owner->file;
    column_name name = csv_column_name(self, column);
    input_fault(file, all->text_line,
                "column %s has \"%s\" among numbers; write a plain number or leave the cell "
                "empty, or add categorical_columns=%s or ignore_columns=%s",
                name.text, all->text, name.text, name.text);
}

typedef struct judgement {
    int64_t rows;
    bool again;
} judgement;

static gbt_status judge_column(csv *self, int32_t feature, tally *all, void *context) {
    judgement *state = context;
    field source = self->fields[feature];
    for (int64_t i = 0; i < all->levels.count; i++) {
        const term *level = &all->levels.terms[i];
        double value;
        cell_type type = cell_classify(level->text, self->owner->either_mark, &value);
        TRY(tally_add(all, type, level->text, level->line, level->count));
    }
    int64_t texts = all->cells[CELL_TEXT];
    int64_t numbers = state->rows - texts - all->cells[CELL_BLANK] - all->cells[CELL_MARKER];
    bool numeric = numbers > texts && !self->listed[source.column];
    if (numeric && texts > 0)
        report_text(self, source.column, all);
    else if (source.kind == FIELD_TEXT)
        TRY(judge_levels(self, source.column, all));
    else if (texts > 0)
        state->again = self->has_text[source.column] = true;
    return GBT_OK;
}

gbt_status csv_judge_columns(csv *self, bool *again) {
    judgement state = {job_rows(self->owner), false};
    if (!self->owner->request->like)
        TRY(each_column(self, judge_column, &state));
    *again = state.again;
    return GBT_OK;
}

/* Levels that are allowed, but perhaps not what was meant. */
static gbt_status raise_doubts(csv *self, int32_t column, const dictionary *cells,
                               const string_list *levels) {
    enum { MOST_DOUBTS = 4 };
    if (self->listed[column] || self->doubts.count >= MOST_DOUBTS)
        return GBT_OK;
    column_name name = csv_column_name(self, column);
    const char *quantity = levels_quantity(cells);
    if (quantity)
        return string_list_format(
            &self->doubts, "column %s is categorical, though it seems to hold %s such as \"%.*s\"",
            name.text, quantity, SHOWN(cells->terms[0].text));
    int64_t twins[2];
    TRY(levels_find_twins(levels, twins));
    if (twins[0] < 0)
        return GBT_OK;
    span first = span_of(levels->items[twins[0]]), second = span_of(levels->items[twins[1]]);
    return string_list_format(&self->doubts,
                              "column %s has \"%.*s\" and \"%.*s\" as two categories", name.text,
                              SHOWN(first), SHOWN(second));
}

static gbt_status code_column(csv *self, int32_t feature, tally *all, void *context) {
    int32_t *text_features = context;
    schema *result = &self->owner->result->schema;
    self->missing += all->cells[CELL_BLANK] + all->cells[CELL_MARKER];
    if (self->fields[feature].kind == FIELD_KNOWN && all->cells[CELL_TEXT] > 0) {
        self->unseen += all->cells[CELL_TEXT];
        TRY(string_list_format(&self->unseen_examples, "\"%s\" in %s", all->text,
                               csv_column_name(self, self->fields[feature].column).text));
    }
    if (self->fields[feature].kind != FIELD_TEXT)
        return GBT_OK;
    if (!result->kinds)
        result->kinds = ALLOCATE_ZEROED(feature_kind, self->features);
    if (!result->kinds)
        return OUT_OF_MEMORY();
    result->kinds[feature].categorical = true;
    TRY(levels_define(&all->levels, self->owner->either_mark, &result->kinds[feature].levels,
                      &self->missing));
    for (int t = 0; t < self->owner->threads; t++)
        if (self->workers[t].tallies)
            dictionary_take_values(&self->workers[t].tallies[feature].levels, &all->levels);
    ++*text_features;
    return raise_doubts(self, self->fields[feature].column, &all->levels,
                        &result->kinds[feature].levels);
}

static gbt_status recode_chunk(void *context, chunk *part, int thread) {
    (void)thread;
    const csv *self = context;
    float *rows = self->owner->result->values + part->first_row * self->features;
    for (int32_t f = 0; f < self->features; f++) {
        if (self->fields[f].kind != FIELD_TEXT)
            continue;
        const term *levels = self->workers[part->thread].tallies[f].levels.terms;
        for (int64_t at = f; at < part->rows * self->features; at += self->features)
            if (!isnan(rows[at]))
                rows[at] = levels[(int32_t)rows[at]].value;
    }
    return GBT_OK;
}

gbt_status csv_code_categories(csv *self) {
    int32_t text_features = 0;
    TRY(each_column(self, code_column, &text_features));
    return text_features > 0 && self->owner->result->values
               ? chunks_each(self->owner, recode_chunk, self)
               : GBT_OK;
}
