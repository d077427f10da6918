/* Makes features of a column's cells, and adds up what threads and ranks met in them. */
#include "data/missing.h"
#include "io/columns/columns.h"

void fields_add(field_list *self, int32_t column, field_kind kind, derivation how) {
    const bool as_is = derivations[how].as_is && path_is_on(PATH_PLAIN_CELLS);
    field *added = &self->items[self->count++];
    *added = (field){column, self->features, kind, how, .as_is = as_is};
    added->looks_up = as_is && field_has_names(added);
    self->features += derivations[how].yields;
}

void fields_free(field_list *self) {
    categories_free_indexes(self->known, self->features);
    memory_free(self->items);
}

gbt_status field_reader_start(column_set *set, int thread, field_reader *self) {
    if (!set->per_thread[thread])
        set->per_thread[thread] = ALLOCATE_ZEROED(column_stats, set->fields.count);
    *self = (field_reader){&set->fields, &set->owner->per_thread[thread].numbers, set,
                           set->per_thread[thread]};
    return self->stats ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status column_stats_add(column_stats *self, cell_type type, span text, int64_t line,
                            int64_t count) {
    self->cells[type] += count;
    if (type != CELL_TEXT || (self->text_line && self->text_line <= line))
        return GBT_OK;
    memory_free(self->text);
    self->text = string_copy(text.begin, (size_t)shown_length(text));
    self->text_line = line;
    return self->text ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status take_new_category(const field_reader *self, column_stats *seen, span text,
                                    int64_t line, int64_t count, float *code) {
    term *found;
    *code = NAN;
    if (seen->categories.count > MAX_CATEGORIES && !dictionary_find(&seen->categories, text)) {
        double number; /* there are enough to locate the fault */
        const cell_type type = cell_classify(text, self->numbers->style, &number);
        return column_stats_add(seen, type, text, line, count);
    }
    TRY(dictionary_add(&seen->categories, text, line, count, &found));
    *code = found->value = (float)(found - seen->categories.terms);
    return GBT_OK;
}

static void report_unsuited(column_set *set, const field *source, span text, int64_t line) {
    if (source->kind == FIELD_CODE)
        input_fault(&set->owner->file, line,
                    "column %s has \"%.*s\", but the model knows its categories only by their "
                    "codes; write whole numbers from 0 to %d",
                    columns_name(set, source->column).text, SHOWN(text), MAX_CATEGORIES - 1);
    else if (set->owner->request->like) /* a training file's columns are judged as a whole */
        input_fault(&set->owner->file, line,
                    "column %s has \"%.*s\", but it was numeric in the training data; write a "
                    "plain number or leave the cell empty",
                    columns_name(set, source->column).text, SHOWN(text));
}

static bool stands_for_missing(const reading *owner, float cell) {
    const schema columns = params_schema(owner->params, &owner->result->schema);
    return cell == missing_marks_plain(&columns).number;
}

gbt_status field_read(const field_reader *self, int32_t which, span text, int64_t line,
                      int64_t count, float *features) {
    const field *source = &self->fields->items[which];
    const bool blank = text.begin == text.end, named = field_has_names(source);
    if (!blank && source->kind == FIELD_TEXT)
        return take_new_category(self, &self->stats[which], text, line, count, features);
    float cell = NAN;
    cell_type type = CELL_BLANK;
    if (!blank && named) {
        TRY(categories_find(field_names(self, which), text, &cell));
        type = isnan(cell) ? CELL_TEXT : CELL_NUMBER;
    } else if (!blank) {
        type = cell_read_feature(self->numbers, text, line, &cell);
    }
    double number = cell;
    if (type == CELL_NUMBER && !named && !derivations[source->how].as_is)
        (void)cell_classify(text, self->numbers->style, &number);
    const bool suits = field_derive(self->fields, source, number, features);
    if (self->set &&
        ((!suits && !stands_for_missing(self->set->owner, cell)) || (type == CELL_TEXT && !named)))
        report_unsuited(self->set, source, text, line);
    if (!self->set || type == CELL_NUMBER)
        return GBT_OK;
    return column_stats_add(&self->stats[which], type, text, line, count);
}

static gbt_status column_stats_absorb(column_stats *self, const column_stats *part) {
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        if (part->cells[type])
            TRY(column_stats_add(self, type, span_of(part->text ? part->text : ""), part->text_line,
                                 part->cells[type]));
    return dictionary_absorb(&self->categories, &part->categories);
}

/* One round of a merge in pairs: each 2 * distance-th part absorbs the one `distance` after it. */
typedef struct merge {
    column_stats **parts; /* [count][total] */
    int64_t count, distance;
    int64_t total, runs; /* a task takes one run of a pair's fields */
} merge;

static gbt_status merge_task(void *context, int64_t task, int thread) {
    (void)thread;
    const merge *self = context;
    column_stats *const *pair = self->parts + task / self->runs * 2 * self->distance;
    const int64_t run = task % self->runs, end = (run + 1) * self->total / self->runs;
    for (int64_t f = run * self->total / self->runs; f < end; f++)
        TRY(column_stats_absorb(&pair[0][f], &pair[self->distance][f]));
    return GBT_OK;
}

/* Absorbing only appends categories, so every thread's provisional codes stay good. */
static gbt_status merge_threads(column_set *self) {
    enum { MOST_RUNS = 64 };
    const int threads = self->owner->threads;
    merge all = {.parts = ALLOCATE(column_stats *, threads),
                 .total = self->fields.count,
                 .runs = min_i64(self->fields.count, MOST_RUNS)};
    if (!all.parts)
        return OUT_OF_MEMORY();
    for (int t = 0; t < threads; t++)
        if (self->per_thread[t])
            all.parts[all.count++] = self->per_thread[t];
    if (all.count == 0)
        all.parts[0] = self->per_thread[0] = ALLOCATE_ZEROED(column_stats, self->fields.count);
    self->sums = all.parts[0];
    gbt_status status = self->sums ? GBT_OK : OUT_OF_MEMORY();
    for (all.distance = 1; all.distance < all.count && status == GBT_OK; all.distance *= 2) {
        const int64_t pairs = divide_up(all.count - all.distance, 2 * all.distance);
        status = parallel_try(threads, pairs * all.runs, merge_task, &all);
    }
    memory_free(all.parts);
    return status;
}

static void put_column_stats(const column_stats *self, int32_t which, byte_buffer *bytes) {
    int64_t cells = self->categories.count;
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++)
        cells += self->cells[type];
    if (cells == 0)
        return;
    put_number(bytes, which);
    put_number(bytes, self->text_line);
    put_text(bytes, self->text);
    put_items(bytes, self->cells, CELL_TYPES, sizeof(int64_t));
    dictionary_put(&self->categories, bytes);
}

static gbt_status take_column_stats(void *context, byte_reader *bytes) {
    const column_set *self = context;
    column_stats *sum = &self->sums[take_number(bytes, 0, self->fields.count - 1)];
    const int64_t line = take_number(bytes, 0, INT64_MAX);
    const span text = span_of(take_text(bytes));
    for (cell_type type = CELL_BLANK; type < CELL_TYPES; type++) {
        const int64_t count = take_number(bytes, 0, INT64_MAX);
        if (count > 0)
            TRY(column_stats_add(sum, type, text, line, count));
    }
    return dictionary_take(&sum->categories, bytes);
}

gbt_status columns_parse(column_set *self, chunk_task *parse, void *context) {
    const row_shape shape = {.least_bytes = self->width,
                             .labels = self->roles[ROLE_LABEL].count,
                             .margins = self->roles[ROLE_MARGIN].count,
                             .weighted = self->roles[ROLE_WEIGHT].count > 0,
                             .features = self->fields.features};
    TRY(chunks_parse(self->owner, shape, parse, context));
    communicator *cluster = self->owner->params->cluster;
    TRY(merge_threads(self));
    byte_buffer mine = {0};
    for (int32_t f = 0; worker_count(cluster) > 1 && f < self->fields.count; f++)
        put_column_stats(&self->sums[f], f, &mine);
    return share_bytes(cluster, &mine, take_column_stats, self);
}

void columns_forget(column_set *self) {
    for (int t = 0; self->per_thread && t < self->owner->threads; t++) {
        for (int32_t i = 0; self->per_thread[t] && i < self->fields.count; i++) {
            dictionary_free(&self->per_thread[t][i].categories);
            memory_free(self->per_thread[t][i].text);
        }
        memory_free(self->per_thread[t]);
        self->per_thread[t] = NULL;
    }
    memory_free(self->texts);
    self->sums = NULL;
    self->texts = NULL;
    self->text_count = 0;
}
