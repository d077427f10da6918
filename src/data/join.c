/* Compares the workers' parts of a table, and gathers their annotations. */
#include "data/table.h"

static const char step[] = "joining the ranks' rows";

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

typedef struct joining {
    communicator *cluster;
    const part_facts *parts; /* [workers] */
    arena *memory;
} joining;

/* `model` receives the first part that has rows, if any has. */
static gbt_status compare_parts(const joining *self, const char *name, const part_facts **model) {
    const int32_t count = comm_size(self->cluster);
    int32_t first = 0;
    while (first < count - 1 && self->parts[first].rows == 0)
        first++;
    *model = &self->parts[first];
    for (int32_t worker = 0; worker < count; worker++)
        for (trait t = 0; t < (self->parts[worker].rows ? TRAIT_COUNT : TRAIT_LABELS); t++)
            if (self->parts[worker].traits[t] != (*model)->traits[t])
                return FAIL(GBT_ERROR_DATA, "rank %d's part of %s doesn't fit rank %d's: %s",
                            worker, name, first, differences[t]);
    return GBT_OK;
}

/* Gathers `width` floats for each row into `all`. A part without any gets ones. */
static gbt_status gather_floats(const joining *self, const float *mine, int64_t width, float *all) {
    const int64_t row_bytes = width * (int64_t)sizeof(float);
    const int64_t bytes = mine ? self->parts[comm_rank(self->cluster)].rows * row_bytes : 0;
    gathered parts;
    gbt_status status = comm_gather_parts(self->cluster, mine, bytes, &parts, step);
    for (int32_t worker = 0; status == GBT_OK && worker < comm_size(self->cluster); worker++) {
        const int64_t sent = parts.start[worker + 1] - parts.start[worker];
        memcpy(all, parts.bytes + parts.start[worker], (size_t)sent);
        for (int64_t i = 0; sent == 0 && i < self->parts[worker].rows * width; i++)
            all[i] = 1;
        all += self->parts[worker].rows * width;
    }
    gathered_free(&parts);
    return status;
}

static gbt_status gather_queries(const joining *self, const table *own, int64_t *query_start) {
    gathered parts;
    gbt_status status = comm_gather_parts(self->cluster, own->query_start,
                                          own->queries * (int64_t)sizeof(int64_t), &parts, step);
    const int64_t *start = (const int64_t *)parts.bytes;
    int64_t rows = 0;
    for (int32_t worker = 0; status == GBT_OK && worker < comm_size(self->cluster); worker++) {
        for (int64_t q = 0; q < self->parts[worker].queries; q++)
            *query_start++ = rows + *start++;
        rows += self->parts[worker].rows;
    }
    *query_start = rows;
    gathered_free(&parts);
    return status;
}

static gbt_status gather_annotations(const joining *self, const table *own, bool weighted,
                                     table *all) {
    const int64_t rows = all->rows, labels = all->label_columns, margins = all->margin_columns;
    all->labels = labels ? ARENA_ARRAY(self->memory, float, rows *labels) : NULL;
    all->weights = weighted ? ARENA_ARRAY(self->memory, float, rows) : NULL;
    all->base_margins = margins ? ARENA_ARRAY(self->memory, float, rows *margins) : NULL;
    all->query_start = all->queries ? ARENA_ARRAY(self->memory, int64_t, all->queries + 1) : NULL;
    if (self->memory->failed)
        return OUT_OF_MEMORY();
    for (int64_t c = 0; all->labels && c < labels; c++)
        TRY(gather_floats(self, own->rows ? own->labels + c * own->rows : NULL, 1,
                          all->labels + c * rows));
    if (all->weights)
        TRY(gather_floats(self, own->weights, 1, all->weights));
    if (all->base_margins)
        TRY(gather_floats(self, own->base_margins, margins, all->base_margins));
    return all->query_start ? gather_queries(self, own, all->query_start) : GBT_OK;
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
    const joining self = {.cluster = cluster, .parts = parts, .memory = memory};
    const part_facts *model;
    TRY(compare_parts(&self, name, &model));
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
    return gather_annotations(&self, own, weighted, joined);
}
