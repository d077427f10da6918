/* Reading labels, weights and base margins, cell by cell. */
#include "io/columns/labels.h"

#include <math.h>

#include "base/memory.h"
#include "io/columns/classes.h"
#include "io/source/chunks.h"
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

static float read_real(reading *self, worker *reader, span text, int64_t line) {
    const objective *task = self->request->objective;
    float label;
    if (cell_read(&reader->numbers, text, line, &label) == CELL_TEXT)
        fault_text_label(self, text, line);
    else if (!isfinite(label))
        fault_unusable_label(self, text, line);
    const char *need =
        isfinite(label) ? objective_label_need(task, &self->params->loss, label) : NULL;
    if (need)
        input_fault(&self->file, line,
                    "the label is %.*s, but %s needs %s; mend it, remove the row, or choose "
                    "another objective",
                    SHOWN(text), task->name, need);
    return label;
}

static gbt_status read_class(reading *self, worker *reader, span text, int64_t line, float *label) {
    dictionary *seen = &reader->labels;
    double value;
    if (self->request->objective->labels == LABELS_BINARY && seen->count > MAX_BINARY_SPELLINGS &&
        cell_classify(text, self->either_mark, &value) == CELL_NUMBER && is_probability(value)) {
        *label = (float)value;
        return GBT_OK;
    }
    if (seen->count > MAX_CLASSES) /* enough to locate the fault */
        return GBT_OK;
    term *found;
    TRY(dictionary_add(seen, text, line, 1, &found));
    *label = provisional_code(seen, found);
    return GBT_OK;
}

static void check_end(reading *self, float end, int64_t line) {
    if (end == 0)
        input_fault(&self->file, line,
                    "this row's time ends at 0, but survival:aft takes its logarithm; write a time "
                    "above 0, or remove the row");
}

gbt_status label_read_new(reading *self, worker *reader, const row_cell *cell, int32_t column) {
    float *label = &self->result->labels[column * self->row_room + cell->row];
    label_kind kind = self->request->objective->labels;
    *label = 0;
    if (cell->text.begin == cell->text.end)
        input_fault(&self->file, cell->line, "the label is blank; fill it in or remove the row");
    else if (kind == LABELS_CLASSES || (kind == LABELS_BINARY && self->result->label_columns == 1))
        return read_class(self, reader, cell->text, cell->line, label);
    else
        *label = read_real(self, reader, cell->text, cell->line);
    if (kind == LABELS_INTERVAL) {
        label[self->row_room] = *label;
        check_end(self, *label, cell->line);
    }
    return GBT_OK;
}

void bounds_read(reading *self, worker *reader, const row_cell *lower, span upper) {
    float *low = &self->result->labels[lower->row], *high = low + self->row_room;
    (void)cell_read(&reader->numbers, lower->text, lower->line, low);
    (void)cell_read(&reader->numbers, upper, lower->line, high);
    if (!isfinite(*low) ||
        objective_label_need(self->request->objective, &self->params->loss, *low))
        input_fault(&self->file, lower->line,
                    "the lower bound \"%.*s\" isn't a finite time of 0 or more; write 0 if only "
                    "the upper one is known",
                    SHOWN(lower->text));
    else if (isnan(*high))
        input_fault(
            &self->file, lower->line,
            "the upper bound \"%.*s\" isn't a number; write inf if only the lower one is known",
            SHOWN(upper));
    else if (*low > *high)
        input_fault(&self->file, lower->line,
                    "the lower bound %.*s is above the upper bound %.*s; mend one, or swap "
                    "label_lower_bound and label_upper_bound",
                    SHOWN(lower->text), SHOWN(upper));
    else
        check_end(self, *high, lower->line);
}

gbt_status weights_make_room(reading *self, int64_t rows) {
    bool ranking = reads_labels_of(self, LABELS_RELEVANCE);
    self->result->weights = ALLOCATE(float, rows);
    memory_free(self->lines);
    self->lines = ranking ? ALLOCATE(int64_t, rows) : NULL;
    return self->result->weights && (self->lines || !ranking) ? GBT_OK : OUT_OF_MEMORY();
}

float weight_read(input *file, number_reader *numbers, span text, int64_t line) {
    float weight;
    (void)cell_read(numbers, text, line, &weight);
    if (!isfinite(weight) || weight < 0)
        input_fault(file, line, "the weight \"%.*s\" is %s; give a weight of 0 or more",
                    SHOWN(text), weight < 0 ? "negative" : "not a finite number");
    return weight;
}

float margin_read(input *file, number_reader *numbers, span text, int64_t line) {
    float margin;
    (void)cell_read(numbers, text, line, &margin);
    if (!isfinite(margin))
        input_fault(file, line,
                    "the base margin \"%.*s\" isn't a finite number; write one, or 0 for none",
                    SHOWN(text));
    return margin;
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
    const term *terms = self->workers[part->thread].labels.terms;
    float *labels = self->result->labels + part->first_row;
    for (int64_t row = 0; row < part->rows; row++)
        if (labels[row] < 0)
            labels[row] = terms[(int32_t)-labels[row] - 1].value;
    return GBT_OK;
}

static gbt_status recode(reading *self, dictionary *all) {
    for (int t = 0; t < self->threads; t++)
        TRY(dictionary_absorb(all, &self->workers[t].labels));
    TRY(dictionary_share(all, self->params->cluster));
    dictionary_sort(all, terms_by_line);
    if (all->count > 0)
        TRY(classes_decide(self, all));
    TRY(input_verdict(&self->file));
    for (int t = 0; t < self->threads; t++)
        dictionary_take_values(&self->workers[t].labels, all);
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
    if (self->request->objective->labels == LABELS_BINARY)
        return NOTE(self, "2 classes: %s; the positive one is %s", names.text, classes->items[1]);
    return NOTE(self, "%lld classes: %s", (long long)classes->count, names.text);
}
