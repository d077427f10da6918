/* The public functions on any dataset. */
#include "api/handles.h"
#include "base/parallel.h"
#include "data/binned.h"
#include "data/selection.h"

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

gbt_status gbt_dataset_subset(const gbt_dataset *dataset, const gbt_params *options,
                              const int64_t *rows, int64_t count, gbt_dataset **subset) {
    CLEAR_RESULT(subset);
    NOT_NULL(dataset);
    REQUIRE(count == 0 || (count > 0 && rows), "rows doesn't hold count numbers");
    REQUIRE(!table_bins_of(&dataset->table),
            "the dataset has only bins; take the subset before binning");
    gbt_dataset *made = ALLOCATE(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    *made = (gbt_dataset){.objective = dataset->objective, .classes = dataset->classes};
    const int threads = parallel_threads(settings_of(options)->nthread);
    return deliver_dataset(
        IN_DEFAULT_MODE(table_gather(&dataset->table, rows, count, threads, &made->table)), made,
        subset);
}
