/* Opens a data file, finds its format and hands it to that format's reader. */
#include "io/read_table.h"

#include <unistd.h>

#include "base/float_mode.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "io/labels.h"
#include "io/queries.h"

static gbt_status apply_option(reading *self, const char *option) {
    span value = span_of(option), key = span_take(&value, '=');
    if (span_is_word(key, "label_column") && value.begin < value.end)
        self->keys[ROLE_LABEL] = value.begin;
    else if (span_is_word(key, "format") && span_is_word(value, "csv"))
        self->format = FORMAT_CSV;
    else if (span_is_word(key, "format") && span_is_word(value, "libsvm"))
        self->format = FORMAT_LIBSVM;
    else
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: \"%s\" can't follow a path; the options are format=csv, format=libsvm "
                    "and label_column=",
                    self->request->path, option);
    return GBT_OK;
}

/* Cuts "?key=value&key=value" off `path` and applies it, unless a file has that very name. */
static gbt_status apply_suffix(reading *self, char *path) {
    char *suffix = strrchr(path, '?'), *rest;
    if (!suffix || !strchr(suffix, '=') || access(path, F_OK) == 0)
        return GBT_OK;
    *suffix = '\0';
    for (char *option = strtok_r(suffix + 1, "&", &rest); option;
         option = strtok_r(NULL, "&", &rest))
        TRY(apply_option(self, option));
    return GBT_OK;
}

/* Reads enough whole lines to judge the format, dialect and header by. */
static gbt_status read_head(reading *self, text_buffer *buffer) {
    enum { FIRST_BYTES = 1 << 16, ENOUGH_LINES = 64, AMPLE_BYTES = 1 << 22, FEWEST_LINES = 4 };
    input *file = &self->file;
    for (int64_t length = FIRST_BYTES;; length *= 4) {
        length = min_i64(length, file->size - file->start);
        TRY(input_read(file, file->start, length, buffer));
        self->head = (span){buffer->bytes, buffer->bytes + length};
        if (file->start + length == file->size)
            break;
        if (count_line_ends(self->head) >= (length < AMPLE_BYTES ? ENOUGH_LINES : FEWEST_LINES)) {
            self->head.end = after_last_line_end(self->head);
            break;
        }
    }
    int64_t length = self->head.end - self->head.begin;
    memset(buffer->bytes + length, '\n', TEXT_PADDING);
    input_scrub(file, buffer->bytes, length, 1);
    return file->fault_line == 1 ? input_verdict(file) : GBT_OK;
}

static gbt_status check_weights(const reading *self) {
    const table *result = self->result;
    for (int64_t row = 0; row < result->rows; row++)
        if (!result->weights || result->weights[row] > 0)
            return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "%s: every weight is zero; give some rows a positive weight",
                self->file.path);
}

static gbt_status check_queries(reading *self) {
    long long count = self->result->queries;
    if (count > 0)
        return NOTE(self, "%lld quer%s", count, count == 1 ? "y" : "ies");
    if (!reads_labels_of(self, LABELS_RELEVANCE))
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: %s ranks the rows of each query, but none are given; %s, or list their sizes "
                "in %s.group",
                self->file.path, self->request->objective->name,
                self->format == FORMAT_CSV ? "add a column of query ids and name it in group_column"
                                           : "write qid: after each label",
                self->file.path);
}

/* Trees that were fitted on top of base margins mean something else without them. */
static gbt_status check_margins(reading *self) {
    const schema *like = self->request->like;
    if (!like || self->result->base_margins)
        return GBT_OK;
    const file_layout *layout = &like->layout;
    const column_list *stored = &layout->roles[ROLE_MARGIN];
    const char *path = self->file.path, *name = self->keys[ROLE_MARGIN];
    if (!name && stored->count > 0)
        name = layout->names.count ? layout->names.items[stored->items[0]] : "of the training data";
    if (name)
        return FAIL(GBT_ERROR_DATA,
                    "%s: the base margin column %s is missing; add it, name another in "
                    "base_margin_column, or give the margins in %s.base_margin",
                    path, name, path);
    if (!like->side_margins)
        return GBT_OK;
    return NOTE(self,
                "the training data had base margins, but there is no %s.base_margin, so "
                "these rows start from base_score",
                path);
}

static gbt_status read_open_file(reading *self, text_buffer *head) {
    const read_request *request = self->request;
    TRY(labels_check_keys(self));
    TRY(read_head(self, head));
    if (self->format == FORMAT_AUTO)
        self->format = looks_like_libsvm(self->head) ? FORMAT_LIBSVM : FORMAT_CSV;
    if (request->like)
        TRY(schema_copy(request->like, &self->result->schema));
    TRY(self->format == FORMAT_CSV ? read_csv(self) : read_libsvm(self));
    TRY(labels_describe(self));
    TRY(read_side_files(self));
    TRY(check_queries(self));
    TRY(check_margins(self));
    return check_weights(self);
}

static gbt_status read_path(reading *self, char *path) {
    TRY(apply_suffix(self, path));
    text_buffer head = {0};
    gbt_status status = input_open(&self->file, path);
    if (status == GBT_OK)
        status = read_open_file(self, &head);
    input_close(&self->file);
    memory_free(head.bytes);
    return status;
}

gbt_status read_table_in_chunks(const read_request *request, int64_t chunk_bytes, table *result,
                                string_list *notes) {
    *result = (table){0};
    const params *given = request->params;
    reading self = {.request = request,
                    .params = given,
                    .format = given->format,
                    .keys = {[ROLE_LABEL] = given->label_column,
                             [ROLE_WEIGHT] = given->weight_column,
                             [ROLE_LOWER_BOUND] = given->label_lower_bound,
                             [ROLE_UPPER_BOUND] = given->label_upper_bound,
                             [ROLE_GROUP] = given->group_column,
                             [ROLE_MARGIN] = given->base_margin_column},
                    .result = result,
                    .notes = notes,
                    .threads = parallel_threads(given->nthread),
                    .chunk_bytes = chunk_bytes};
    self.workers = ALLOCATE_ZEROED(worker, self.threads);
    char *path = string_copy(request->path, strlen(request->path));
    float_mode saved = float_mode_enter();
    gbt_status status = path && self.workers ? read_path(&self, path) : OUT_OF_MEMORY();
    float_mode_leave(saved);
    for (int t = 0; self.workers && t < self.threads; t++) {
        memory_free(self.workers[t].buffer.bytes);
        dictionary_free(&self.workers[t].labels);
        query_runs_free(&self.workers[t].queries);
    }
    memory_free(self.lines);
    memory_free(self.workers);
    memory_free(self.chunks);
    memory_free(path);
    return status;
}

gbt_status read_table(const read_request *request, table *result, string_list *notes) {
    enum { CHUNK_BYTES = 1 << 17 }; /* stays in the second-level cache while it is parsed */
    return read_table_in_chunks(request, CHUNK_BYTES, result, notes);
}
