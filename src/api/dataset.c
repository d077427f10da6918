/* The public functions on any dataset: describing it, its subsets, and its bins. */
#include "api/handles.h"
#include "boost/checkpoint/checkpoint.h"
#include "data/binned.h"
#include "data/missing.h"
#include "io/cache/cache.h"
#include "loss/labels.h"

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
        arena_free(&dataset->memory);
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

static gbt_status bin_joined(table *joined, const params *settings, arena *memory, table *result) {
    if (joined->rows == 0 || joined->rows > INT32_MAX || total_weight(joined) == 0)
        return FAIL(GBT_ERROR_DATA, "binning takes from 1 to %d rows, not all of weight zero",
                    INT32_MAX);
    if (table_bins_of(joined))
        return FAIL(GBT_ERROR_ARGUMENT, "the data is binned already; bin what it was made from");
    bool format_1; /* so that the bins can resume the settings' checkpoint */
    TRY(checkpoints_peek(settings, &format_1));
    joined->schema = params_schema(settings, &joined->schema);
    TRY(table_hide_missing(joined, &joined->schema, parallel_threads(settings->nthread), memory));
    return bin_table(joined, settings, format_1, result);
}

static gbt_status bin_dataset(const gbt_dataset *dataset, const params *settings,
                              gbt_dataset **binned) {
    NOT_NULL(dataset);
    gbt_dataset *made = *binned = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    made->objective = dataset->objective;
    made->classes = dataset->classes;
    TRY(string_list_extend(&made->notes, &dataset->notes));
    arena memory = {0};
    table joined;
    gbt_status status =
        table_join(&dataset->table, settings->cluster, "the data", &memory, &joined);
    if (status == GBT_OK)
        status = bin_joined(&joined, settings, &memory, &made->table);
    arena_free(&memory);
    return status;
}

gbt_status gbt_dataset_bin(const gbt_dataset *dataset, const gbt_params *options,
                           gbt_dataset **binned) {
    CLEAR_RESULT(binned);
    const params *settings = settings_of(options);
    gbt_dataset *made = NULL;
    gbt_status status = IN_DEFAULT_MODE(bin_dataset(dataset, settings, &made));
    return deliver_dataset(comm_conclude(settings->cluster, status, "binning"), made, binned);
}

gbt_status gbt_dataset_save(const gbt_dataset *dataset, const gbt_params *options,
                            const char *path) {
    NOT_NULL(dataset);
    NOT_NULL(path);
    const params *settings = settings_of(options);
    const table_bins *bins = table_bins_of(&dataset->table);
    REQUIRE(worker_count(settings->cluster) == 1 && (!bins || !bins->is_part),
            "a cache is written by one process, from all rows");
    gbt_dataset *made = NULL;
    gbt_status status = bins ? GBT_OK : IN_DEFAULT_MODE(bin_dataset(dataset, settings, &made));
    const read_request origin = {
        .params = settings, .objective = dataset->objective, .classes = dataset->classes};
    if (status == GBT_OK)
        status = cache_write(made ? &made->table : &dataset->table, &origin, &dataset->notes, path);
    gbt_dataset_free(made);
    return status;
}
