/* Sorts features by importance. */
#include "feature_list.h"

#include <stdio.h>
#include <stdlib.h>

const char *const measure_names[MEASURES] = {"weight", "gain", "cover", "total_gain",
                                             "total_cover"};

double measure_of(const gbt_importance *item, measure kind) {
    return (const double[MEASURES]){item->weight, item->gain, item->cover, item->total_gain,
                                    item->total_cover}[kind];
}

/* The largest first, and equals by their index. */
static int compare_items(const void *left, const void *right, void *order) {
    const gbt_importance *a = left, *b = right;
    double of_a = measure_of(a, *(measure *)order), of_b = measure_of(b, *(measure *)order);
    if (of_a != of_b)
        return of_a < of_b ? 1 : -1;
    return (a->feature > b->feature) - (a->feature < b->feature);
}

outcome feature_list_make(const gbt_model *model, measure order, feature_list *self) {
    int64_t count;
    CALL(gbt_model_importance(model, NULL, 0, &count));
    self->items = calloc((size_t)count + 1, sizeof *self->items);
    if (!self->items)
        return NO_MEMORY();
    CALL(gbt_model_importance(model, self->items, count, &self->count));
    qsort_r(self->items, (size_t)self->count, sizeof *self->items, compare_items, &order);
    return DONE;
}

void feature_list_free(feature_list *self) {
    free(self->items);
}

const char *feature_name(const gbt_model_facts *model, int64_t feature, numbered_name *spare) {
    if (model->feature_names && model->feature_names[feature][0])
        return model->feature_names[feature];
    snprintf(spare->text, sizeof spare->text, "f%lld", (long long)feature);
    return spare->text;
}
