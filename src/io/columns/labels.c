/* Stores labels, weights and base margins, cell by cell. */
#include <stdio.h>

#include "base/number.h"
#include "io/columns/reading.h"
#include "loss/labels.h"

static void fault_text_label(reading *self, span text, int64_t line) {
    const objective *task = self->request->objective;
    if (task->labels == LABELS_REAL)
        input_fault(&self->file, line,
                    "the label \"%.*s\" isn't a number, which %s needs; mend it, choose another "
                    "label_column, or for classes use objective=binary:logistic or "
                    "objective=multi:softprob",
                    SHOWN(text), task->name);
    else
        input_fault(&self->file, line,
                    "the label \"%.*s\" isn't a number, which %s needs%s; mend it, or choose "
                    "another column",
                    SHOWN(text), task->name,
                    task->labels == LABELS_BINARY ? " with several label columns" : "");
}

/* A cell as messages show it. */
typedef struct shown_cell {
    char text[64];
} shown_cell;

static shown_cell show(span text, float value) {
    shown_cell shown;
    if (text.begin)
        (void)snprintf(shown.text, sizeof shown.text, "%.*s", SHOWN(text));
    else
        (void)format_float(value, shown.text);
    return shown;
}

static float checked_weight(input *file, span text, int64_t line, float weight) {
    if (!isfinite(weight) || weight < 0)
        input_fault(file, line, "the weight \"%s\" is %s; give a weight of 0 or more",
                    show(text, weight).text, weight < 0 ? "negative" : "not a finite number");
    return weight;
}

static float checked_margin(input *file, span text, int64_t line, float margin) {
    if (!isfinite(margin))
        input_fault(file, line,
                    "the base margin \"%s\" isn't a finite number; write one, or 0 for none",
                    show(text, margin).text);
    return margin;
}

float weight_read(input *file, number_reader *numbers, span text, int64_t line) {
    float weight;
    (void)cell_read(numbers, text, line, &weight);
    return checked_weight(file, text, line, weight);
}

float margin_read(input *file, number_reader *numbers, span text, int64_t line) {
    float margin;
    (void)cell_read(numbers, text, line, &margin);
    return checked_margin(file, text, line, margin);
}

static void store_upper_bound(reading *self, const row_cell *cell, float high) {
    const float low = *label_place(self, 0, cell->row);
    *label_place(self, 1, cell->row) = high;
    if (isnan(high))
        input_fault(
            &self->file, cell->line,
            "the upper bound \"%s\" isn't a number; write inf if only the lower one is known",
            show(cell->text, high).text);
    else if (low > high)
        input_fault(&self->file, cell->line,
                    "the lower bound %s is above the upper bound %s; mend one, or swap "
                    "label_lower_bound and label_upper_bound",
                    show((span){0}, low).text, show(cell->text, high).text);
    else if (high == 0)
        input_fault(&self->file, cell->line,
                    "this row's time ends at 0, but survival:aft takes its logarithm; write a time "
                    "above 0, or remove the row");
}

static void store_label(reading *self, role_column source, const row_cell *cell, float label) {
    const objective *task = self->request->objective;
    const char *need =
        isfinite(label) ? objective_label_need(task, &self->params->loss, label) : NULL;
    *label_place(self, source.which, cell->row) = label;
    if (source.role == ROLE_LOWER_BOUND && (need || !isfinite(label)))
        input_fault(&self->file, cell->line,
                    "the lower bound \"%s\" isn't a finite time of 0 or more; write 0 if only "
                    "the upper one is known",
                    show(cell->text, label).text);
    else if (!isfinite(label))
        fault_unusable_label(self, span_of(show(cell->text, label).text), cell->line);
    else if (need)
        input_fault(&self->file, cell->line,
                    "the label is %s, but %s needs %s; mend it, remove the row, or choose "
                    "another objective",
                    show(cell->text, label).text, task->name, need);
    if (source.role == ROLE_LABEL && task->labels == LABELS_INTERVAL)
        store_upper_bound(self, cell, label);
}

static void store_number(reading *self, role_column source, const row_cell *cell, float value) {
    table *result = self->result;
    if (source.role == ROLE_WEIGHT)
        store_weight(self, cell->row, cell->line,
                     checked_weight(&self->file, cell->text, cell->line, value));
    else if (source.role == ROLE_MARGIN)
        result->base_margins[cell->row * result->margin_columns + source.which] =
            checked_margin(&self->file, cell->text, cell->line, value);
    else if (source.role == ROLE_UPPER_BOUND)
        store_upper_bound(self, cell, value);
    else
        store_label(self, source, cell, value);
}

static bool has_soft_labels(const reading *self, const reader_thread *own) {
    return reads_labels_of(self, LABELS_BINARY) && own->labels.count > MAX_BINARY_SPELLINGS;
}

static gbt_status take_class(reading *self, reader_thread *own, const row_cell *cell) {
    float *label = label_place(self, 0, cell->row);
    double value;
    *label = 0;
    if (has_soft_labels(self, own) &&
        cell_classify(cell->text, self->style, &value) == CELL_NUMBER && is_probability(value)) {
        *label = (float)value;
    } else if (own->labels.count <= MAX_CLASSES) { /* one more is enough to locate the fault */
        term *found;
        TRY(dictionary_add(&own->labels, cell->text, cell->line, 1, &found));
        *label = provisional_code(&own->labels, found);
    }
    return GBT_OK;
}

gbt_status role_take_text(reading *self, chunk *part, role_column source, const row_cell *cell) {
    reader_thread *own = &self->per_thread[part->thread];
    const bool blank = cell->text.begin == cell->text.end, label = source.role == ROLE_LABEL;
    if (blank && (label || source.role == ROLE_GROUP))
        input_fault(&self->file, cell->line, "the %s is blank; fill it in or remove the row",
                    label ? "label" : "query id");
    if (source.role == ROLE_GROUP)
        return queries_note(own, part, cell);
    if (label && !blank && labels_are_classes(self))
        return take_class(self, own, cell);
    float value;
    if (cell_read(&own->numbers, cell->text, cell->line, &value) == CELL_TEXT && label)
        fault_text_label(self, cell->text, cell->line);
    store_number(self, source, cell, value);
    return GBT_OK;
}

bool role_take_number(reading *self, const chunk *part, role_column source, const row_cell *cell,
                      double number) {
    const float value = (float)(number + 0.0); /* no minus zero */
    if (source.role == ROLE_GROUP || !rounds_as_text(number))
        return false;
    if (source.role != ROLE_LABEL || !labels_are_classes(self))
        store_number(self, source, cell, value);
    else if (has_soft_labels(self, &self->per_thread[part->thread]) && is_probability(number))
        *label_place(self, 0, cell->row) = value;
    else
        return false;
    return true;
}

gbt_status weights_make_room(reading *self, int64_t rows) {
    bool ranking = reads_labels_of(self, LABELS_RELEVANCE);
    self->result->weights = ALLOCATE(float, rows);
    memory_free(self->lines);
    self->lines = ranking ? ALLOCATE(int64_t, rows) : NULL;
    return self->result->weights && (self->lines || !ranking) ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status check_bound_keys(const reading *self) {
    const char *name = self->request->objective->name;
    column_role given = self->keys[ROLE_LOWER_BOUND] ? ROLE_LOWER_BOUND : ROLE_UPPER_BOUND;
    if (!self->keys[given])
        return GBT_OK;
    if (!reads_labels_of(self, LABELS_INTERVAL))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s has no meaning for %s; leave it out, or use objective=survival:aft",
                    column_roles[given].key, name);
    if (!self->keys[ROLE_LOWER_BOUND] || !self->keys[ROLE_UPPER_BOUND] || self->keys[ROLE_LABEL])
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s takes both label_lower_bound and label_upper_bound, or else label_column "
                    "alone for exact times",
                    name);
    return GBT_OK;
}

gbt_status labels_check_keys(const reading *self) {
    if (self->request->like || !self->request->objective)
        return GBT_OK;
    if (self->params->positive_label && !reads_labels_of(self, LABELS_BINARY))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "positive_label has no meaning for %s; leave it out, or use "
                    "objective=binary:logistic",
                    self->request->objective->name);
    return check_bound_keys(self);
}

gbt_status labels_check_columns(const reading *self, int32_t count) {
    const objective *task = self->request->objective;
    if (!task || count <= 1)
        return GBT_OK;
    if (!takes_several_targets(task))
        return FAIL(GBT_ERROR_ARGUMENT, "%s: label_column names %d columns, but %s takes one; %s",
                    self->file.path, count, task->name,
                    task->labels == LABELS_INTERVAL
                        ? "give an interval in label_lower_bound and label_upper_bound"
                        : "train a model for each");
    if (self->params->positive_label)
        return FAIL(
            GBT_ERROR_ARGUMENT,
            "%s: positive_label can't serve %d label columns; write their labels as 0 and 1",
            self->file.path, count);
    return GBT_OK;
}

static gbt_status recode_chunk(void *context, chunk *part, int thread) {
    (void)thread;
    reading *self = context;
    const term *terms = self->per_thread[part->thread].labels.terms;
    float *labels = self->result->labels + part->first_row;
    for (int64_t row = 0; row < part->rows; row++)
        if (labels[row] < 0)
            labels[row] = terms[(int32_t)-labels[row] - 1].value;
    return GBT_OK;
}

static gbt_status recode(reading *self, dictionary *all) {
    for (int t = 0; t < self->threads; t++)
        TRY(dictionary_absorb(all, &self->per_thread[t].labels));
    TRY(dictionary_share(all, self->params->cluster));
    dictionary_sort(all, terms_by_line);
    bool are_classes = all->count > 0;
    if (are_classes)
        TRY(labels_judge_text(self, all, &are_classes));
    if (are_classes)
        TRY(classes_decide(self, all));
    TRY(input_verdict(&self->file));
    for (int t = 0; t < self->threads; t++)
        dictionary_take_values(&self->per_thread[t].labels, all);
    return all->count > 0 ? chunks_each(self, recode_chunk, self) : GBT_OK;
}

gbt_status labels_finish(reading *self) {
    dictionary all = {0};
    gbt_status status = recode(self, &all);
    dictionary_free(&all);
    return status;
}

gbt_status labels_describe(reading *self) {
    const string_list *classes = &self->result->schema.classes;
    if (classes->count == 0 || self->request->like)
        return GBT_OK;
    listing names = list_briefly(classes);
    if (request_objective_of(self->request, &self->result->schema)->labels == LABELS_BINARY)
        return NOTE(self, "2 classes: %s; the positive one is %s", names.text, classes->items[1]);
    return NOTE(self, "%lld classes: %s", (long long)classes->count, names.text);
}
