/* Compares the workers' parts of a table, and gathers their annotations. */
#include "data/table.h"

static const char step[] = "joining the workers' rows";

/* What parts must have in common. One without rows is exempt from those after TRAIT_CLASSES. */
typedef enum trait {
    TRAIT_SPARSE,
    TRAIT_WIDTH,
    TRAIT_NAMES,
    TRAIT_CATEGORIES,
    TRAIT_CLASSES,
    TRAIT_LABELS,
    TRAIT_MARGINS,
    TRAIT_GROUPED,
    TRAIT_WHOLE_SCHEMA,
    TRAIT_COUNT
} trait;

static const char *const differences[TRAIT_COUNT] = {
    [TRAIT_SPARSE] = "one is dense and the other sparse",
    [TRAIT_WIDTH] = "they have different numbers of columns",
    [TRAIT_NAMES] = "their columns have different names",
    [TRAIT_CATEGORIES] = "their columns have different categories",
    [TRAIT_CLASSES] = "their labels name different classes",
    [TRAIT_LABELS] = "they have different numbers of label columns",
    [TRAIT_MARGINS] = "they have different numbers of base margins in a row",
    [TRAIT_GROUPED] = "only one has queries",
    [TRAIT_WHOLE_SCHEMA] = "their columns have different roles"};

typedef struct part_facts {
    int64_t rows, queries, features, weighted;
    uint64_t traits[TRAIT_COUNT];
} part_facts;

static uint64_t digest_and_clear(byte_buffer *bytes) {
    const uint64_t digest = digest_bytes(0, bytes->size ? bytes->bytes : NULL, (size_t)bytes->size);
    bytes->size = 0;
    return digest;
}

static gbt_status describe_part(const table *own, part_facts *facts) {
    schema columns = own->schema;
    /* Sparse parts may have different widths, unless something is said of each column. */
    if (table_is_sparse(own) && !columns.kinds && columns.names.count == 0)
        columns.features = 0;
    *facts =
        (part_facts){own->rows,
                     own->queries,
                     own->schema.features,
                     own->weights != NULL,
                     {[TRAIT_SPARSE] = table_is_sparse(own),
                      [TRAIT_WIDTH] = (uint64_t)columns.features,
                      [TRAIT_LABELS] = own->labels ? max_i32(own->label_columns, 1) : 0,
                      [TRAIT_MARGINS] = own->base_margins ? max_i32(own->margin_columns, 1) : 0,
                      [TRAIT_GROUPED] = own->queries > 0}};
    byte_buffer bytes = {0};
    put_texts(&bytes, &columns.names);
    facts->traits[TRAIT_NAMES] = digest_and_clear(&bytes);
    schema_put(&(schema){.features = columns.features, .kinds = columns.kinds}, &bytes);
    facts->traits[TRAIT_CATEGORIES] = digest_and_clear(&bytes);
    put_texts(&bytes, &columns.classes);
    facts->traits[TRAIT_CLASSES] = digest_and_clear(&bytes);
    schema_put(&columns, &bytes);
    facts->traits[TRAIT_WHOLE_SCHEMA] = digest_and_clear(&bytes);
    memory_free(bytes.bytes);
    return bytes.status;
}

/* `model` receives the first part that has rows, if any has. */
static gbt_status compare_parts(const part_facts *parts, int32_t count, const char *name,
                                const part_facts **model) {
    int32_t first = 0;
    while (first < count - 1 && parts[first].rows == 0)
        first++;
    *model = &parts[first];
    for (int32_t worker = 0; worker < count; worker++)
        for (trait t = 0; t < (parts[worker].rows ? TRAIT_COUNT : TRAIT_LABELS); t++)
            if (parts[worker].traits[t] != (*model)->traits[t])
                return FAIL(GBT_ERROR_DATA, "worker %d's part of %s doesn't fit worker %d's: %s",
                            worker, name, first, differences[t]);
    return GBT_OK;
}

/* Each worker gives its `count` items, and `all` receives those of all. */
static gbt_status gather(communicator *cluster, const void *mine, int64_t count, size_t size,
                         void *all) {
    gathered parts;
    const gbt_status status = comm_gather_parts(cluster, mine, count * (int64_t)size, &parts, step);
    if (status == GBT_OK)
        memcpy(all, parts.bytes, (size_t)parts.start[comm_size(cluster)]);
    gathered_free(&parts);
    return status;
}

static gbt_status gather_annotations(communicator *cluster, const table *own, bool weighted,
                                     arena *memory, table *all) {
    const int64_t rows = all->rows, labels = all->label_columns, margins = all->margin_columns;
    all->labels = labels ? ARENA_ARRAY(memory, float, rows *labels) : NULL;
    all->weights = weighted ? ARENA_ARRAY(memory, float, rows) : NULL;
    all->base_margins = margins ? ARENA_ARRAY(memory, float, rows *margins) : NULL;
    all->query_start = all->queries ? ARENA_ARRAY(memory, int64_t, all->queries + 1) : NULL;
    if (memory->failed)
        return OUT_OF_MEMORY();
    for (int64_t c = 0; c < labels; c++)
        TRY(gather(cluster, own->rows ? own->labels + c * own->rows : NULL, own->rows,
                   sizeof(float), all->labels + c * rows));
    for (int64_t row = 0; weighted && row < own->rows; row++)
        all->weights[row] = own->weights ? own->weights[row] : 1;
    if (weighted)
        TRY(gather(cluster, all->weights, own->rows, sizeof(float), all->weights));
    if (margins)
        TRY(gather(cluster, own->base_margins, own->rows * margins, sizeof(float),
                   all->base_margins));
    if (!all->queries)
        return GBT_OK;
    for (int64_t q = 0; q < own->queries; q++)
        all->query_start[q] = all->rows_before + own->query_start[q];
    all->query_start[all->queries] = rows;
    return gather(cluster, all->query_start, own->queries, sizeof(int64_t), all->query_start);
}

gbt_status table_join(const table *own, communicator *cluster, const char *name, arena *memory,
                      table *joined) {
    *joined = *own;
    if (worker_count(cluster) == 1)
        return GBT_OK;
    part_facts mine, *parts = ARENA_ARRAY(memory, part_facts, comm_size(cluster));
    if (!parts)
        return OUT_OF_MEMORY();
    TRY(describe_part(own, &mine));
    TRY(comm_allgather(cluster, &mine, parts, sizeof mine, step));
    const part_facts *model;
    TRY(compare_parts(parts, comm_size(cluster), name, &model));
    bool weighted = false;
    joined->rows = joined->queries = 0;
    for (int32_t worker = 0; worker < comm_size(cluster); worker++) {
        joined->rows += parts[worker].rows;
        joined->rows_before += worker < comm_rank(cluster) ? parts[worker].rows : 0;
        joined->rows_after += worker > comm_rank(cluster) ? parts[worker].rows : 0;
        joined->queries += parts[worker].queries;
        joined->schema.features = max_i32(joined->schema.features, (int32_t)parts[worker].features);
        weighted |= parts[worker].weighted;
    }
    joined->label_columns = (int32_t)model->traits[TRAIT_LABELS];
    joined->margin_columns = (int32_t)model->traits[TRAIT_MARGINS];
    return gather_annotations(cluster, own, weighted, memory, joined);
}
