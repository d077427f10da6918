/* gbt importance. */
#include <stdio.h>
#include <stdlib.h>

#include "csv_cell.h"
#include "inputs.h"

/* In the order of importance_type's words. */
enum { WEIGHT, GAIN, COVER, TOTAL_GAIN, TOTAL_COVER, MEASURES };

static const char *const measure_names[MEASURES] = {"weight", "gain", "cover", "total_gain",
                                                    "total_cover"};

static double measure_of(const gbt_importance *item, int measure) {
    return (const double[MEASURES]){item->weight, item->gain, item->cover, item->total_gain,
                                    item->total_cover}[measure];
}

/* The largest first, and equals by their index. */
static int compare_items(const void *left, const void *right, void *order) {
    const gbt_importance *a = left, *b = right;
    double of_a = measure_of(a, *(int *)order), of_b = measure_of(b, *(int *)order);
    if (of_a != of_b)
        return of_a < of_b ? 1 : -1;
    return (a->feature > b->feature) - (a->feature < b->feature);
}

static outcome print_item(report *done, const gbt_importance *item) {
    char numbered[32];
    snprintf(numbered, sizeof numbered, "f%lld", (long long)item->feature);
    const char *const *names = done->model.feature_names;
    const char *name = names && names[item->feature][0] ? names[item->feature] : numbered;
    char *cell = csv_cell(name);
    if (!cell)
        return NO_MEMORY();
    fputs(cell, stdout);
    free(cell);
    for (int measure = 0; measure < MEASURES; measure++) {
        printf(",%.9g", measure_of(item, measure));
        report_add_importance(done, name, measure_names[measure], measure_of(item, measure));
    }
    putchar('\n');
    return DONE;
}

static outcome print_table(job *call, gbt_importance *items, int64_t count, int order) {
    CALL(gbt_model_importance(call->model, items, count, &count));
    qsort_r(items, (size_t)count, sizeof *items, compare_items, &order);
    fputs("feature", stdout);
    for (int measure = 0; measure < MEASURES; measure++)
        printf(",%s", measure_names[measure]);
    putchar('\n');
    for (int64_t i = 0; i < count; i++)
        STEP(print_item(&call->report, &items[i]));
    return DONE;
}

outcome run_importance(job *call) {
    int order = (int)settings_number(&call->settings, "importance_type");
    STEP(load_model(call));
    int64_t count;
    CALL(gbt_model_importance(call->model, NULL, 0, &count));
    gbt_importance *items = calloc((size_t)count + 1, sizeof *items);
    outcome result = items ? print_table(call, items, count, order) : NO_MEMORY();
    free(items);
    return result;
}
