/* Reads an input in one way, and writes down all that came of it. */
#include "ways.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/base.h"
#include "collective/collective.h"
#include "data/missing.h"
#include "data/table.h"

enum { MOST_RANKS = 16 };

void join_texts(const string_list *list, const char *between, char text[MESSAGE_SIZE]) {
    text[0] = '\0';
    for (int64_t i = 0; i < list->count; i++) {
        size_t used = strlen(text);
        (void)snprintf(text + used, MESSAGE_SIZE - used, "%s%s", i ? between : "", list->items[i]);
    }
}

read_request request_of(const char *path, const char *keys, const schema *like, params *settings) {
    char words[256], *rest;
    bool labelled = true, open = false;
    params_init(settings);
    (void)snprintf(words, sizeof words, "%s", keys);
    for (char *key = strtok_r(words, " ", &rest); key; key = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(key, '=');
        open |= strcmp(key, "open") == 0;
        labelled &= equals != NULL || strcmp(key, "open") == 0;
        if (!equals)
            continue;
        *equals = '\0';
        if (params_set(settings, key, equals + 1) != GBT_OK)
            abort();
    }
    return (read_request){.path = path,
                          .params = settings,
                          .like = like,
                          .objective = labelled ? params_objective(settings) : NULL,
                          .classes = settings->num_class,
                          .open_objective = open};
}

typedef struct row_writer {
    const table *data;
    byte_buffer *out;
    int64_t query;
} row_writer;

static gbt_status put_window(void *context, int64_t first, feature_rows rows) {
    row_writer *self = context;
    const table *data = self->data;
    for (int64_t i = 0, row = first; i < rows.count; i++, row++) {
        const int64_t at = row_offset(&rows, i), count = row_offset(&rows, i + 1) - at;
        const bool leads = data->queries > 0 && data->query_start[self->query] == row;
        self->query += leads;
        put_number(self->out, 2 * count + leads);
        put_items(self->out, rows.values + at, count, sizeof(float));
        if (rows.index)
            put_items(self->out, rows.index + at, count, sizeof(int32_t));
        for (int32_t c = 0; c < data->label_columns; c++)
            put_items(self->out, data->labels + c * data->rows + row, 1, sizeof(float));
        if (data->weights)
            put_items(self->out, data->weights + row, 1, sizeof(float));
        if (data->base_margins)
            put_items(self->out, data->base_margins + row * data->margin_columns,
                      data->margin_columns, sizeof(float));
    }
    return GBT_OK;
}

static gbt_status put_rows(void *context, const table *data) {
    trace *self = context;
    row_writer writer = {data, &self->rows, 0};
    TRY(table_windows(data, 0, data->rows, 2, put_window, &writer));
    self->at_odds |= writer.query != data->queries ||
                     (data->queries > 0 && data->query_start[data->queries] != data->rows);
    return GBT_OK;
}

typedef struct job {
    const read_request *request;
    way how;
    trace *parts; /* [ranks] */
    table *kept;
} job;

static gbt_status trace_rank(void *context, communicator *cluster) {
    const job *self = context;
    trace *own = &self->parts[cluster ? comm_rank(cluster) : 0];
    params settings = *self->request->params;
    settings.nthread = self->how.threads;
    settings.cpu_level = self->how.level;
    settings.cluster = cluster;
    read_request request = *self->request;
    request.params = &settings;
    request.chunk_bytes = self->how.chunk_bytes;
    request.float_budget = self->how.frugal;
    if (self->how.frugal && request.like && !request.objective) {
        request.on_batch = put_rows;
        request.context = own;
    }
    table data;
    string_list notes = {0};
    own->status = read_table(&request, &data, &notes);
    if (own->status == GBT_OK && !request.on_batch)
        own->status = put_rows(own, &data);
    join_texts(&notes, "\n", own->said);
    if (own->status == GBT_OK) {
        schema_put(&data.schema, &own->columns);
        missing_put(&data.schema.missing, &own->columns);
    } else {
        (void)snprintf(own->said, sizeof own->said, "%s", failure_message());
    }
    string_list_free(&notes);
    if (self->kept)
        *self->kept = data;
    else
        table_free(&data);
    return GBT_OK; /* no rank is told of another's failure, so each must come to it itself */
}

static bool same_bytes(const byte_buffer *a, const byte_buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->bytes, b->bytes, (size_t)a->size) == 0);
}

void trace_reading(const read_request *request, way how, trace *result, table *kept) {
    trace parts[MOST_RANKS] = {0};
    job all = {request, how, parts, kept};
    if (how.ranks > MOST_RANKS ||
        (how.ranks > 1 ? run_ranks(how.ranks, 60, trace_rank, &all) : trace_rank(&all, NULL)))
        abort();
    *result = parts[0];
    for (trace *part = parts + 1; part < parts + how.ranks; part++) {
        result->at_odds |= part->at_odds || part->status != result->status ||
                           strcmp(part->said, result->said) != 0 ||
                           !same_bytes(&part->columns, &result->columns);
        put_items(&result->rows, part->rows.bytes, part->rows.size, 1);
        trace_free(part);
    }
    char *worker = strrchr(result->said, '(');
    if (how.ranks > 1 && worker && strncmp(worker, "(worker ", 8) == 0)
        worker[-1] = '\0';
}

void trace_free(trace *self) {
    memory_free(self->columns.bytes);
    memory_free(self->rows.bytes);
}

const char *trace_difference(const trace *a, const trace *b) {
    if (a->at_odds || b->at_odds)
        return "the ranks";
    if (a->status != b->status || strcmp(a->said, b->said) != 0)
        return "the words";
    if (a->status != GBT_OK)
        return NULL;
    return !same_bytes(&a->columns, &b->columns) ? "the schemas"
           : !same_bytes(&a->rows, &b->rows)     ? "the rows"
                                                 : NULL;
}
