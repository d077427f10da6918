/* The public functions on any dataset. */
#include "api/handles.h"

gbt_status deliver_dataset(gbt_status status, gbt_dataset *made, gbt_dataset **result) {
    if (status == GBT_OK)
        *result = made;
    else
        gbt_dataset_free(made);
    return status;
}

void gbt_dataset_free(gbt_dataset *dataset) {
    if (dataset) {
        table_free(&dataset->table);
        string_list_free(&dataset->notes);
    }
    memory_free(dataset);
}

gbt_status gbt_dataset_describe(const gbt_dataset *dataset, gbt_dataset_facts *facts) {
    NOT_NULL(dataset);
    NOT_NULL(facts);
    *facts = (gbt_dataset_facts){.rows = dataset->table.rows,
                                 .features = dataset->table.schema.features,
                                 .notes = (const char *const *)dataset->notes.items,
                                 .note_count = dataset->notes.count};
    return GBT_OK;
}
