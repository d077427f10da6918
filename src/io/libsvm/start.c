/* Tells a label with a weight from a first pair. */
#include "io/libsvm/start.h"

line_start line_start_of(span word, bool queried, const int32_t *index, int64_t count) {
    span value = word, key = span_take(&value, ':');
    if (key.end == word.end)
        return START_LABEL;
    if (span_is_word(key, "qid"))
        return START_PAIR;
    int64_t number = span_whole_number(key);
    if (number < 0 || queried)
        return START_WEIGHTED;
    for (int64_t i = 0; i < count && index[i] <= number; i++)
        if (index[i] == number)
            return START_WEIGHTED;
    double weight;
    (void)cell_classify(value, false, &weight);
    return weight >= 0 ? START_EITHER : START_PAIR;
}

void line_starts_add(line_starts *self, line_start kind, int64_t line) {
    if (line > 0 && (self->first[kind] == 0 || line < self->first[kind]))
        self->first[kind] = line;
}

bool line_starts_lack_labels(const line_starts *self, input *file) {
    const int64_t *first = self->first;
    int64_t labelled = first[START_LABEL] ? first[START_LABEL] : first[START_WEIGHTED];
    if (first[START_PAIR] && labelled)
        input_fault(file, first[START_PAIR],
                    "this line has no label, but %s has; begin every line with one, or none",
                    input_line_name(file, labelled).text);
    if (first[START_EITHER] && !first[START_WEIGHTED] && (labelled || !first[START_PAIR]))
        input_fault(file, first[START_EITHER],
                    "this line has no plain label, and its first word could be index:value or "
                    "label:weight; %s, or add label_column=0 if it is label:weight",
                    labelled ? "put a label such as 0 before it"
                             : "add label_column=none if the lines have no labels");
    return first[START_PAIR] && !labelled;
}
