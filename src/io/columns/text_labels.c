/* Takes text labels as classes where no objective was given. */
#include "io/columns/columns.h"

static const objective *objective_for(int64_t classes) {
    return objective_find(classes == 2 ? "binary:logistic" : "multi:softprob");
}

const objective *request_objective_of(const read_request *self, const schema *found) {
    if (!request_finds_classes(self))
        return self->objective;
    return self->params->positive_label ? objective_for(2)
           : found->classes.count > 0   ? objective_for(found->classes.count)
                                        : self->objective;
}

void labels_expect_text(reading *self) {
    if (request_finds_classes(self->request) && reads_labels_of(self, LABELS_REAL))
        self->request->objective = objective_for(0);
}

gbt_status labels_judge_text(reading *self, const dictionary *labels, bool *are_classes) {
    *are_classes = true;
    if (!request_finds_classes(self->request) || !reads_labels_of(self, LABELS_CLASSES))
        return GBT_OK;
    category_stats stats;
    TRY(category_stats_take(labels, self->style, NAN, self->threads, &stats));
    const char *complaint;
    TRY(categories_suspect(labels, &stats, job_rows(self), &complaint));
    if (labels->count > HANDFUL && !complaint)
        complaint = 2 * stats.dates > labels->count           ? "dates"
                    : 10 * labels->count > 9 * job_rows(self) ? "identifiers"
                                                              : NULL;
    *are_classes = !complaint;
    const term *shown = stats.first_text.count > 0 ? &stats.first_text : &stats.first;
    if (complaint)
        input_fault(&self->file, shown->line,
                    "the label \"%.*s\" isn't a number, and the labels look like %s; write plain "
                    "numbers, choose another label_column, or for classes use "
                    "objective=multi:softprob",
                    SHOWN(shown->text), complaint);
    return GBT_OK;
}
