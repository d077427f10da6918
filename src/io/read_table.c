/* Opens an input, hands it to the reader of its format, and adds what its side files say. */
#include "io/read_table.h"

#include "base/float_mode.h"
#include "io/arrow/arrow.h"
#include "io/csv/csv.h"
#include "io/libsvm/libsvm.h"

static gbt_status apply_option(reading *self, const char *option) {
    span value = span_of(option), key = span_take(&value, '=');
    if (span_is_word(key, "label_column") && value.begin < value.end)
        self->keys[ROLE_LABEL] = value.begin;
    else if (span_is_word(key, "format") && span_is_word(value, "csv"))
        self->part.format = FORMAT_CSV;
    else if (span_is_word(key, "format") && span_is_word(value, "libsvm"))
        self->part.format = FORMAT_LIBSVM;
    else
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: \"%s\" can't follow a path; the options are format=csv, format=libsvm "
                    "and label_column=",
                    self->request->path, option);
    return GBT_OK;
}

static gbt_status check_weights(const reading *self) {
    const table *result = self->result;
    int64_t positive = !result->weights;
    for (int64_t row = 0; row < result->rows && !positive; row++)
        positive = result->weights[row] > 0;
    TRY(share_sums(self->params->cluster, &positive, 1));
    if (positive)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "%s: every weight is zero; give some rows a positive weight",
                self->file.path);
}

static gbt_status check_queries(reading *self) {
    long long count = self->queries;
    if (count > 0)
        return NOTE(self, "%lld quer%s", count, count == 1 ? "y" : "ies");
    if (!reads_labels_of(self, LABELS_RELEVANCE))
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: %s ranks the rows of each query, but none are given; %s, or list their sizes "
                "in %s.group",
                self->file.path, self->request->objective->name,
                self->part.format == FORMAT_LIBSVM && !self->request->arrow
                    ? "write qid: after each label"
                    : "add a column of query ids and name it in group_column",
                self->file.path);
}

static gbt_status read_format(reading *self) {
    TRY(self->request->arrow              ? read_arrow(self)
        : self->part.format == FORMAT_CSV ? read_csv(self)
                                          : read_libsvm(self));
    return side_margins_scan(self);
}

/* Goes through the rows without delivering any, if a batch needs to know of those after it. */
static gbt_status rehearse(reading *self) {
    if (!side_files_exist(self, SIDE_MARGIN) &&
        (self->part.format == FORMAT_CSV || !libsvm_needs_rehearsal(self)))
        return GBT_OK;
    string_list unsaid = {0}, *notes = self->notes;
    self->notes = &unsaid;
    self->rehearsing = true;
    gbt_status status = read_format(self);
    self->rehearsing = false;
    self->notes = notes;
    string_list_free(&unsaid);
    return status;
}

static gbt_status finish_targets(reading *self) {
    TRY(side_queries_read(self));
    TRY(hand_over_queries(self));
    TRY(queries_check_weights(self, false));
    TRY(side_weights_read(self));
    TRY(check_queries(self));
    return check_weights(self);
}

static double seconds_to_parse(const reading *self) {
    double bytes = 0;
    for (int32_t which = self->part.first; which < self->part.end; which++)
        bytes += (double)self->file.shards->items[which].size;
    return 1e-9 * bytes;
}

static gbt_status read_path(reading *self, char *path) {
    const read_request *request = self->request;
    char *options = path_cut_suffixes(path), *rest;
    for (char *option = strtok_r(options, "&", &rest); option; option = strtok_r(NULL, "&", &rest))
        TRY(apply_option(self, option));
    TRY(labels_check_keys(self));
    input_init(&self->file, strcmp(path, "-") == 0 ? "stdin" : path, self->params->encoding);
    if (!request->arrow)
        TRY(part_open(&self->part, path));
    if (!request->arrow && !request->chunk_bytes)
        self->part.threads = self->threads = parallel_worth(self->threads, seconds_to_parse(self));
    if (request->like)
        TRY(schema_copy(request->like, &self->result->schema));
    if (request->adds_knots)
        TRY(schema_copy(request->like, &self->knots.found));
    if (request->on_batch)
        TRY(rehearse(self));
    TRY(read_format(self));
    const shard_set *set = self->file.shards;
    if (set && set->count > 1)
        TRY(NOTE(self, "%d files, from %s to %s", set->count, set->items[0].path,
                 set->items[set->count - 1].path));
    TRY(labels_describe(self));
    TRY(side_margins_describe(self));
    if (request->objective)
        TRY(finish_targets(self));
    return request->on_batch ? GBT_OK : side_margins_take(self);
}

gbt_status read_table(const read_request *request, table *result, string_list *notes) {
    enum { CHUNK_BYTES = 1 << 17 }; /* stays in the second-level cache while it is parsed */
    *result = (table){0};
    const params *given = request->params;
    read_request own = *request;
    own.objective = request_objective_of(request, &result->schema);
    reading self = {.request = &own,
                    .params = given,
                    .keys = {[ROLE_LABEL] = given->label_column,
                             [ROLE_WEIGHT] = given->weight_column,
                             [ROLE_LOWER_BOUND] = given->label_lower_bound,
                             [ROLE_UPPER_BOUND] = given->label_upper_bound,
                             [ROLE_GROUP] = given->group_column,
                             [ROLE_MARGIN] = given->base_margin_column},
                    .result = result,
                    .notes = notes,
                    .threads = parallel_threads(given->nthread)};
    self.part =
        (input_part){.file = &self.file,
                     .params = given,
                     .progress = {.caller = request->progress},
                     .threads = self.threads,
                     .chunk_bytes = request->chunk_bytes ? request->chunk_bytes : CHUNK_BYTES,
                     .format = given->format};
    self.per_thread = ALLOCATE_ZEROED(reader_thread, self.threads);
    char *path = string_copy(request->path, strlen(request->path));
    float_mode saved = float_mode_enter();
    gbt_status status = path && self.per_thread ? read_path(&self, path) : OUT_OF_MEMORY();
    float_mode_leave(saved);
    for (int t = 0; self.per_thread && t < self.threads; t++) {
        memory_free(self.per_thread[t].scratch.bytes);
        dictionary_free(&self.per_thread[t].labels);
        memory_free(self.per_thread[t].queries.bytes);
        memory_free(self.per_thread[t].sample.bytes);
    }
    memory_free(self.lines);
    memory_free(self.per_thread);
    memory_free(self.rank_start);
    memory_free(self.query_start);
    knot_search_free(&self.knots);
    side_margins_close(&self);
    part_free(&self.part);
    memory_free(path);
    return status;
}
