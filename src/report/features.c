/* Names features and the columns of predictions, and sorts features by importance. */
#include <stdio.h>
#include <stdlib.h>

#include "report/report.h"

const char *feature_label(const gbt_model_facts *model, int64_t feature,
                          char spare[GBT_NAME_SIZE]) {
    if (model->feature_names && model->feature_names[feature][0])
        return model->feature_names[feature];
    snprintf(spare, GBT_NAME_SIZE, "f%lld", (long long)feature);
    return spare;
}

static void add_feature(byte_buffer *name, const gbt_model_facts *model, int64_t feature) {
    char spare[GBT_NAME_SIZE];
    buffer_add(name, feature < model->features ? feature_label(model, feature, spare) : "bias");
}

static void add_output(byte_buffer *name, const gbt_model_facts *model, int64_t output) {
    if (model->class_count == model->outputs)
        buffer_add(name, model->class_names[output]);
    else
        buffer_format(name, "output%lld", (long long)output);
}

void name_output(const gbt_model_facts *model, output_kind kind, int64_t column, int64_t width,
                 byte_buffer *name) {
    static const char *const lone_names[] = {"prediction", "margin", "class"};
    const int64_t side = model->features + 1;
    if (kind == OUTPUT_LEAF) {
        buffer_format(name, "tree%lld", (long long)column);
    } else if (kind < OUTPUT_LEAF && width == 1) {
        buffer_add(name, lone_names[kind]);
    } else if (kind < OUTPUT_LEAF) {
        add_output(name, model, column);
    } else {
        if (model->outputs > 1) {
            add_output(name, model, column / (width / model->outputs));
            buffer_add(name, ":");
        }
        if (kind == OUTPUT_INTERACTIONS) {
            add_feature(name, model, column / side % side);
            buffer_add(name, "*");
        }
        add_feature(name, model, column % side);
    }
    buffer_append(name, "", 1);
}

double importance_of(const gbt_importance *item, importance_type type) {
    return (const double[IMPORTANCE_TYPES]){item->weight, item->gain, item->cover, item->total_gain,
                                            item->total_cover}[type];
}

static int compare_items(const void *left, const void *right, void *order) {
    const gbt_importance *a = left, *b = right;
    const importance_type *type = order;
    if (importance_of(a, *type) != importance_of(b, *type))
        return importance_of(a, *type) < importance_of(b, *type) ? 1 : -1;
    return (a->feature > b->feature) - (a->feature < b->feature);
}

void importance_sort(gbt_importance *items, int64_t count, importance_type type) {
    if (count > 0)
        qsort_r(items, (size_t)count, sizeof *items, compare_items, &type);
}
