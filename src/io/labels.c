/* Reading labels and weights, cell by cell. */
#include "io/labels.h"

#include <math.h>

#include "io/chunks.h"
#include "io/classes.h"

static void read_real(reading *self, worker *reader, span text, int64_t line, float *label) {
    if (cell_read(&reader->numbers, text, line, label) == CELL_TEXT)
        input_fault(&self->file, line,
                    "the label \"%.*s\" isn't a number, which %s needs; mend it, choose another "
                    "label_column, or for classes use objective=binary:logistic or "
                    "objective=multi:softprob",
                    SHOWN(text), self->request->objective->name);
    else if (!isfinite(*label))
        fault_unusable_label(self, text, line);
}

/* A provisional code is negative, so that a probability can stand for itself beside it. */
static gbt_status read_class(reading *self, worker *reader, span text, int64_t line, float *label) {
    dictionary *seen = &reader->labels;
    term *found = dictionary_find_padded(seen, text);
    if (!found) {
        double value;
        if (self->request->objective->labels == LABELS_BINARY &&
            seen->count > MAX_BINARY_SPELLINGS &&
            cell_classify(text, self->either_mark, &value) == CELL_NUMBER &&
            is_probability(value)) {
            *label = (float)value;
            return GBT_OK;
        }
        if (seen->count > MAX_CLASSES) /* enough to locate the fault */
            return GBT_OK;
        TRY(dictionary_add(seen, text, line, 1, &found));
    }
    *label = (float)(seen->terms - found - 1);
    return GBT_OK;
}

gbt_status label_read(reading *self, worker *reader, span text, int64_t line, float *label) {
    *label = 0;
    if (text.begin == text.end)
        input_fault(&self->file, line, "the label is blank; fill it in or remove the row");
    else if (self->request->objective->labels == LABELS_REAL)
        read_real(self, reader, text, line, label);
    else
        return read_class(self, reader, text, line, label);
    return GBT_OK;
}

float weight_read(input *file, number_reader *numbers, span text, int64_t line) {
    float weight;
    (void)cell_read(numbers, text, line, &weight);
    if (!isfinite(weight) || weight < 0)
        input_fault(file, line, "the weight \"%.*s\" is %s; give a weight of 0 or more",
                    SHOWN(text), weight < 0 ? "negative" : "not a finite number");
    return weight;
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
