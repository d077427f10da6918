/* Maps a binned cache, and checks the parts that this worker will use. */
#include <stdio.h>

#include "base/memory_limit.h"
#include "data/missing.h"
#include "io/cache/cache.h"
#include "io/cache/copy.h"
#include "io/cache/format.h"
#include "loss/queries.h"

typedef struct cache_reader {
    const read_request *request;
    cache_copy file;
    char *bytes; /* its mapping */
    int64_t size;
    cache_tail tail;
    byte_reader description;
    const char *checksums; /* one for each stretch of the body */
    bool *wanted;          /* likewise: whether it has yet to be checked */
    cache_shape shape;
    int64_t start[SECTION_COUNT + 1];
    table whole; /* owns its schema and queries; its other arrays are the mapping's */
    table_bins *bins;
    int64_t counted; /* bytes of the mapping that may be resident, against the process's limit */
} cache_reader;

static gbt_status damaged(const cache_reader *self) {
    return FAIL(GBT_ERROR_DATA, "%s: the binned cache is cut short or damaged; make it again",
                self->request->path);
}

static gbt_status map_file(cache_reader *self) {
    const params *settings = self->request->params;
    const bool limited = settings->max_memory > 0 || memory_limit();
    TRY(cache_copy_open(&self->file, self->request->path, limited ? 0 : usable_memory() / 4,
                        worker_count(settings->cluster) == 1));
    self->bins->mapping = self->bytes = self->file.bytes;
    self->bins->mapped_bytes = (size_t)(self->size = self->file.size);
    return GBT_OK;
}

/* Before so many more bytes of the mapping are read. */
static gbt_status count_resident(cache_reader *self, int64_t bytes) {
    if (!memory_limit())
        return GBT_OK;
    if (!memory_take(bytes, false))
        return OUT_OF_MEMORY();
    self->counted += bytes;
    return GBT_OK;
}

static void stop_counting(cache_reader *self) {
    if (self->counted > 0)
        cache_copy_page_out(&self->file, 0, self->size);
    memory_give_back(self->counted, false);
    self->counted = 0;
}

static int64_t stretch_count(const cache_reader *self) {
    return divide_up(self->tail.body_bytes, CACHE_STRETCH);
}

static gbt_status find_description(cache_reader *self) {
    const int64_t end = self->size - (int64_t)sizeof self->tail;
    if (end < CACHE_ALIGNMENT)
        return damaged(self);
    TRY(cache_copy_fetch(&self->file, end, sizeof self->tail));
    TRY(cache_copy_fetch(&self->file, 0, sizeof(cache_head)));
    const int64_t version = ((const cache_head *)self->bytes)->version;
    if (version < 1 || version > CACHE_VERSION)
        return FAIL(GBT_ERROR_DATA,
                    "%s: the binned cache has format version %lld, and this gbt knows up to %d; "
                    "upgrade gbt, or make the cache again",
                    self->request->path, (long long)version, CACHE_VERSION);
    memcpy(&self->tail, self->bytes + end, sizeof self->tail);
    const int64_t first = self->tail.body_bytes;
    if (first < CACHE_ALIGNMENT || first > end)
        return damaged(self);
    TRY(count_resident(self, min_i64(end - first + 3L * FAULT_BYTES, self->size)));
    TRY(cache_copy_fetch(&self->file, first, end - first));
    if (digest_bytes(0, self->bytes + first, (size_t)(end - first)) != self->tail.checksum)
        return damaged(self);
    self->description = (byte_reader){.at = self->bytes + first, .end = self->bytes + end};
    self->checksums = take_items(&self->description, stretch_count(self), sizeof(uint64_t));
    self->wanted = ALLOCATE_ZEROED(bool, stretch_count(self));
    return self->wanted ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status take_rows(cache_reader *self, byte_reader *in) {
    cache_shape *shape = &self->shape;
    table *whole = &self->whole;
    whole->rows = shape->rows = take_number(in, 1, INT32_MAX);
    shape->label_columns = take_number(in, 0, MAX_COLUMNS);
    shape->weight_columns = take_number(in, 0, 1);
    shape->margin_columns = take_number(in, 0, MAX_COLUMNS);
    shape->entries = take_number(in, 0, self->size);
    whole->queries = take_count(in, sizeof(int64_t));
    int64_t *start = whole->query_start = ALLOCATE(int64_t, whole->queries + 1);
    if (!start)
        return OUT_OF_MEMORY();
    for (int64_t q = 0; q < whole->queries; q++)
        start[q] =
            q == 0 ? take_number(in, 0, 0) : take_number(in, start[q - 1] + 1, whole->rows - 1);
    start[whole->queries] = whole->rows;
    return schema_take(in, &whole->schema);
}

static gbt_status take_cuts(const table *whole, byte_reader *in, table_cuts *cuts) {
    cuts->rows = take_number(in, 1, whole->rows);
    cuts->sparse = take_number(in, 0, 1);
    cuts->max_bin = (int32_t)take_number(in, 2, 65536);
    const int64_t count = take_count(in, 3 * sizeof(int64_t));
    cuts->features = ALLOCATE_ZEROED(feature_cuts, count);
    int64_t room = (in->end - in->at - count * 3 * 8) / 4; /* for the edges that are yet to come */
    float *next = ARENA_ARRAY(&cuts->memory, float, room);
    if (!cuts->features || !next)
        return OUT_OF_MEMORY();
    for (int64_t id = -1; cuts->count < count && !in->failed;) {
        feature_cuts *feature = &cuts->features[cuts->count++];
        id = take_number(in, id + 1, whole->schema.features - 1);
        feature->id = (int32_t)id;
        feature->categorical = !in->failed && is_categorical(&whole->schema, feature->id);
        feature->present = take_number(in, 0, cuts->rows);
        feature->bins = (int32_t)take_number(in, 0, min_i64(MAX_CATEGORIES, room));
        const void *stored = take_items(in, feature->bins, sizeof(float));
        feature->edges = stored ? memcpy(next, stored, (size_t)feature->bins * sizeof *next) : NULL;
        next += feature->bins;
        room -= feature->bins;
    }
    return GBT_OK;
}

/* Labels are stored as the objective had them read: classes as their codes, times as two bounds. */
static gbt_status check_objective(const cache_reader *self, const char *name, int64_t classes) {
    const objective *asked = self->request->objective, *made = objective_find(name);
    if (!asked || !made)
        return GBT_OK;
    const bool named = self->whole.schema.classes.count > 0;
    if (named && request_finds_classes(self->request))
        return GBT_OK;
    const bool coded = named || asked->labels == LABELS_CLASSES ||
                       asked->labels == LABELS_INTERVAL || made->labels == LABELS_INTERVAL;
    const int64_t stored = named ? self->whole.schema.classes.count : classes;
    if (coded && asked->labels != made->labels)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: the labels were read for objective=%s, and %s reads them otherwise; make "
                    "the cache again with `objective=%s`",
                    self->request->path, name, asked->name, asked->name);
    if (asked->labels == LABELS_CLASSES && self->request->classes != classes &&
        self->request->classes != stored)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: the labels were read with num_class=%lld; set that, or make the cache "
                    "again",
                    self->request->path, (long long)classes);
    return GBT_OK;
}

/* Whether the class that each code stands for is the code itself. */
static bool are_own_codes(const string_list *classes) {
    for (int64_t code = 0; code < classes->count; code++) {
        char text[24];
        (void)snprintf(text, sizeof text, "%lld", (long long)code);
        if (strcmp(text, classes->items[code]) != 0)
            return false;
    }
    return true;
}

/* A text file would be read through the schema that is asked for, but a cache has its own. */
static gbt_status check_schema(const cache_reader *self) {
    const schema *own = &self->whole.schema, *like = self->request->like;
    if (!like)
        return GBT_OK;
    const char *difference = schema_difference(own, like);
    if (self->request->objective && (names_conflict(&own->classes, &like->classes) ||
                                     are_own_codes(&own->classes) != are_own_codes(&like->classes)))
        difference = "classes";
    if (!difference)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: the cache has other %s than the training data; use the data that was binned",
                self->request->path, difference);
}

/* `pairs` are the keys that were set, with their values. One that is unset now agrees with any. */
static gbt_status check_key(const cache_reader *self, byte_reader pairs, const param *key) {
    const char *given = column_key_value(self->request->params, key), *stored = "";
    if (!given || !*given)
        return GBT_OK;
    for (const char *name; *(name = take_text(&pairs));) {
        const char *value = take_text(&pairs);
        stored = strcmp(name, key->name) == 0 ? value : stored;
    }
    if (strcmp(given, stored) == 0)
        return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s: the cache was made %s %s%s%s, so %s=%s can't apply; leave it out, or make the "
                "cache again",
                self->request->path, *stored ? "with" : "without", key->name, *stored ? "=" : "",
                stored, key->name, given);
}

static gbt_status read_description(cache_reader *self, string_list *notes) {
    byte_reader *in = &self->description;
    table_cuts *cuts = &self->bins->cuts;
    TRY(take_rows(self, in));
    TRY(take_cuts(&self->whole, in, cuts));
    TRY(string_list_format(notes, "%s: a binned cache of %lld rows, with max_bin=%d",
                           self->request->path, (long long)self->whole.rows, cuts->max_bin));
    TRY(take_texts(in, notes));
    const char *objective_name = take_text(in);
    const int64_t classes = take_number(in, 0, MAX_CLASSES);
    const byte_reader pairs = *in;
    while (*take_text(in))
        (void)take_text(in);
    if (((const cache_head *)self->bytes)->version > 1)
        TRY(missing_take(in, &self->whole.schema.missing));
    if (in->failed)
        return damaged(self);
    TRY(check_objective(self, objective_name, classes));
    TRY(check_schema(self));
    for (const param *key = param_table; key < param_table + param_count; key++)
        TRY(check_key(self, pairs, key));
    cache_copy_page_out(&self->file, self->tail.body_bytes, in->end - self->checksums);
    stop_counting(self);
    TRY(bin_layout_build(cuts, &self->bins->layout));
    cache_place_sections(&self->shape, &self->bins->layout, self->start);
    return self->start[SECTION_COUNT] == self->tail.body_bytes ? GBT_OK : damaged(self);
}

static void *section(const cache_reader *self, cache_section which) {
    return self->start[which] < self->start[which + 1] ? self->bytes + self->start[which] : NULL;
}

static void want(cache_reader *self, const void *first, int64_t bytes) {
    const int64_t offset = (const char *)first - self->bytes;
    for (int64_t at = offset / CACHE_STRETCH; bytes > 0 && at * CACHE_STRETCH < offset + bytes;
         at++)
        self->wanted[at] = true;
}

enum { TASK_STRETCHES = 32 }; /* so that threads rarely share a page table */

static gbt_status check_stretches(void *context, int64_t task, int thread) {
    (void)thread;
    const cache_reader *self = context;
    const int64_t end = min_i64((task + 1) * TASK_STRETCHES, stretch_count(self));
    for (int64_t at = task * TASK_STRETCHES; at < end; at++) {
        if (!self->wanted[at])
            continue;
        const int64_t offset = at * CACHE_STRETCH;
        const int64_t bytes = min_i64(CACHE_STRETCH, self->tail.body_bytes - offset);
        TRY(cache_copy_fetch(&self->file, offset, bytes));
        const uint64_t found = digest_bytes(0, self->bytes + offset, (size_t)bytes);
        if (memcmp(&found, self->checksums + at * sizeof found, sizeof found) != 0)
            return damaged(self);
        self->wanted[at] = false;
    }
    const int64_t first = task * TASK_STRETCHES * CACHE_STRETCH;
    if (self->request->params->max_memory > 0) /* the pages would all count as resident */
        cache_copy_page_out(&self->file, first, min_i64(end * CACHE_STRETCH, self->size) - first);
    return GBT_OK;
}

static gbt_status check_wanted(cache_reader *self) {
    const int64_t each = 2L * FAULT_BYTES; /* a task's, and the checksums' */
    const int threads = (int)min_i64(parallel_threads(self->request->params->nthread),
                                     memory_left(INT64_MAX) / 2 / each + 1);
    TRY(count_resident(self, min_i64(threads * each, self->size)));
    const gbt_status status = parallel_try(threads, divide_up(stretch_count(self), TASK_STRETCHES),
                                           check_stretches, self);
    stop_counting(self);
    return status;
}

/* The annotations are few, and other workers are about to get them anyway. */
static gbt_status check_own_rows(cache_reader *self) {
    const bin_layout *layout = &self->bins->layout;
    const bin_matrix *own = &self->bins->matrix;
    want(self, self->bytes, self->start[SECTION_TILES]);
    for (const bin_tile *tile = layout->tiles; tile < layout->tiles + layout->tile_count; tile++)
        want(self, tile_cells(own, tile), own->rows * tile->stride);
    for (int32_t f = 0; f < layout->tiled_features; f++)
        want(self, column_cells(own, &layout->features[f]),
             own->rows * layout->features[f].cell_bytes);
    if (!own->row_start)
        return check_wanted(self);
    want(self, own->row_start, (own->rows + 1) * 8);
    TRY(check_wanted(self));
    if (own->row_start[0] < 0 || own->row_start[own->rows] > self->shape.entries)
        return damaged(self);
    want(self, own->entries + own->row_start[0], bin_matrix_entries(own) * 4);
    return check_wanted(self);
}

static gbt_status take_own_rows(cache_reader *self, table *result) {
    const communicator *cluster = self->request->params->cluster;
    const int32_t count = worker_count(cluster), rank = worker_rank(cluster);
    table *whole = &self->whole;
    const int64_t first = nearest_query_start(whole, share_start(whole->rows, count, rank));
    const int64_t end = nearest_query_start(whole, share_start(whole->rows, count, rank + 1));
    const bin_matrix all = {.rows = whole->rows,
                            .padded_rows = padded(whole->rows),
                            .tiles = (uint8_t *)self->bytes + self->start[SECTION_TILES],
                            .columns = (uint8_t *)self->bytes + self->start[SECTION_COLUMNS],
                            .row_start = section(self, SECTION_ROW_START),
                            .entries = section(self, SECTION_ENTRIES),
                            .paged = !self->file.in_memory};
    self->bins->matrix = bin_matrix_view(&all, first, end);
    self->bins->is_part = end - first < whole->rows;
    TRY(check_own_rows(self));
    whole->labels = section(self, SECTION_LABELS);
    whole->weights = section(self, SECTION_WEIGHTS);
    whole->base_margins = section(self, SECTION_MARGINS);
    whole->label_columns = (int32_t)self->shape.label_columns;
    whole->margin_columns = (int32_t)self->shape.margin_columns;
    TRY(count_resident(self, min_i64(self->start[SECTION_TILES] + FAULT_BYTES, self->size)));
    TRY(table_copy_annotations(whole, first, end, result));
    return table_bins_ready(self->bins, whole->schema.features);
}

static gbt_status refuse_side_files(const char *path) {
    for (side_kind kind = 0; kind < SIDE_KINDS; kind++) {
        char *side;
        TRY(path_find_side(path, kind, &side));
        if (!side)
            continue;
        const gbt_status status = FAIL(GBT_ERROR_DATA,
                                       "%s can't apply to a binned cache; move it beside the data "
                                       "that was binned, and make the cache again",
                                       side);
        memory_free(side);
        return status;
    }
    return GBT_OK;
}

static gbt_status read_cache(cache_reader *self, table *result, string_list *notes) {
    TRY(refuse_side_files(self->request->path));
    TRY(table_bins_attach(result, &self->bins));
    TRY(map_file(self));
    TRY(find_description(self));
    disagreement found;
    TRY(comm_compare(self->request->params->cluster, &self->tail, 1, sizeof self->tail, &found,
                     NULL, "opening the cache"));
    if (found.rank > 0)
        return FAIL(GBT_ERROR_DATA,
                    "%s: worker %d has another binned cache than worker 0; give all the same one",
                    self->request->path, found.rank);
    TRY(read_description(self, notes));
    return take_own_rows(self, result);
}

gbt_status cache_read(const read_request *request, table *result, string_list *notes) {
    cache_reader self = {.request = request, .file = {.original = -1, .twin = -1}};
    *result = (table){0};
    gbt_status status = read_cache(&self, result, notes);
    stop_counting(&self);
    cache_copy_close(&self.file);
    memory_free(self.wanted);
    memory_free(self.whole.query_start);
    schema_free(&self.whole.schema);
    return status;
}
