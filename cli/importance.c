/* gbt importance. */
#include <stdio.h>
#include <stdlib.h>

#include "csv_cell.h"
#include "inputs.h"

static outcome print_item(const gbt_model_facts *model, const gbt_importance *item) {
    numbered_name spare;
    char *cell = csv_cell(feature_name(model, item->feature, &spare));
    if (!cell)
        return NO_MEMORY();
    fputs(cell, stdout);
    free(cell);
    for (measure kind = 0; kind < MEASURES; kind++)
        printf(",%.9g", measure_of(item, kind));
    putchar('\n');
    return DONE;
}

outcome run_importance(job *call) {
    feature_list *features = &call->report.importance;
    STEP(load_model(call));
    STEP(feature_list_make(call->model,
                           (measure)settings_number(&call->settings, "importance_type"), features));
    fputs("feature", stdout);
    for (measure kind = 0; kind < MEASURES; kind++)
        printf(",%s", measure_names[kind]);
    putchar('\n');
    for (int64_t i = 0; i < features->count; i++)
        STEP(print_item(&call->report.model, &features->items[i]));
    return DONE;
}
