/* Groups rows into queries by their ids. */
#include "loss/queries.h"
#include "io/columns/reading.h"

/* Rows that follow one another with the same query id, by the first of them. */
typedef struct query_run {
    int64_t row, line;
    span id;
} query_run;

static void put_run(byte_buffer *bytes, query_run run) {
    const int64_t numbers[] = {run.row, run.line, run.id.end - run.id.begin};
    buffer_append(bytes, numbers, sizeof numbers);
    buffer_append(bytes, run.id.begin, span_length(run.id));
}

gbt_status queries_note(reader_thread *reader, chunk *part, const row_cell *id) {
    byte_buffer *runs = &reader->queries;
    const int64_t length = id->text.end - id->text.begin;
    if (part->run_bytes == 0)
        part->first_run = runs->size;
    else if (length == reader->id_length &&
             (length == 0 ||
              memcmp(runs->bytes + runs->size - length, id->text.begin, (size_t)length) == 0))
        return GBT_OK;
    put_run(runs, (query_run){id->row - part->first_row, id->line, id->text});
    reader->id_length = length;
    part->run_bytes = runs->size - part->first_run;
    return runs->status;
}

typedef struct run_list {
    query_run *items;
    int64_t count, capacity;
} run_list;

/* Adds those in `size` bytes, whose rows count from `first_row`, but for any that continue the
 * last. */
static gbt_status add_runs(run_list *self, const char *bytes, int64_t size, int64_t first_row) {
    for (byte_reader in = {bytes, bytes + size, false}; in.at < in.end && !in.failed;) {
        const int64_t row = first_row + take_number(&in, 0, INT64_MAX);
        const int64_t line = take_number(&in, 0, INT64_MAX), length = take_count(&in, 1);
        const span id = {in.at, in.at + length};
        in.at = id.end;
        if (self->count > 0 && span_equal(self->items[self->count - 1].id, id))
            continue;
        TRY(RESERVE(self->items, self->capacity, self->count + 1));
        self->items[self->count++] = (query_run){row, line, id};
    }
    return GBT_OK;
}

/* Lists the runs of the whole job. Other ranks' ids are kept in `all`. */
static gbt_status join_runs(const reading *self, run_list *runs, gathered *all) {
    communicator *cluster = self->params->cluster;
    const chunk *part = self->part.chunks;
    for (int64_t i = 0, row = first_own_row(self); i < self->part.chunk_count;
         row += part[i++].rows)
        if (part[i].run_bytes > 0)
            TRY(add_runs(runs, self->per_thread[part[i].thread].queries.bytes + part[i].first_run,
                         part[i].run_bytes, row));
    if (worker_count(cluster) == 1)
        return GBT_OK;
    byte_buffer mine = {0};
    for (int64_t i = 0; i < runs->count; i++)
        put_run(&mine, runs->items[i]);
    const gbt_status status =
        mine.status != GBT_OK
            ? OUT_OF_MEMORY()
            : comm_gather_parts(cluster, mine.bytes, mine.size, all, READING_STEP);
    memory_free(mine.bytes);
    TRY(status);
    runs->count = 0;
    return add_runs(runs, all->bytes, all->start[worker_count(cluster)], 0);
}

/* Ids in order, as numbers or as texts of one length, can't repeat, and need no dictionary. */
static bool are_ascending(const query_run *runs, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        size_t before = span_length(runs[i - 1].id), after = span_length(runs[i].id);
        if (before == after ? memcmp(runs[i - 1].id.begin, runs[i].id.begin, after) > 0
                            : before > after)
            return false;
    }
    return true;
}

static gbt_status check_repeats(input *file, const query_run *runs, int64_t count,
                                dictionary *seen) {
    for (const query_run *run = runs; run < runs + count; run++) {
        term *found;
        TRY(dictionary_add(seen, run->id, run->line, 1, &found));
        if (found->count == 1)
            continue;
        input_fault(file, run->line,
                    "the query \"%.*s\", which began on %s, comes back after another; sort "
                    "the rows by query, or give this one an id of its own",
                    SHOWN(run->id), input_line_name(file, found->line).text);
        break;
    }
    return GBT_OK;
}

static gbt_status check_ids(input *file, const query_run *runs, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (span_length(runs[i].id) == 0) {
            input_fault(file, runs[i].line,
                        "this row has no query id, but the one on %s has; give every row one",
                        input_line_name(file, runs[i == 0].line).text);
            break;
        }
    dictionary seen = {0};
    gbt_status status =
        are_ascending(runs, count) ? GBT_OK : check_repeats(file, runs, count, &seen);
    dictionary_free(&seen);
    return status;
}

static gbt_status take_runs(reading *self, run_list *runs, gathered *ids) {
    TRY(join_runs(self, runs, ids));
    if (runs->count == 0 || (runs->count == 1 && span_length(runs->items[0].id) == 0))
        return GBT_OK;
    self->query_start = ALLOCATE(int64_t, runs->count + 1);
    if (!self->query_start)
        return OUT_OF_MEMORY();
    self->queries = runs->count;
    for (int64_t i = 0; i < runs->count; i++)
        self->query_start[i] = runs->items[i].row;
    self->query_start[runs->count] = job_rows(self);
    return check_ids(&self->file, runs->items, runs->count);
}

gbt_status queries_finish(reading *self) {
    run_list runs = {0};
    gathered ids = {0};
    gbt_status status = take_runs(self, &runs, &ids);
    memory_free(runs.items);
    gathered_free(&ids);
    return status;
}

int64_t query_of_row(const reading *self, int64_t row) {
    return last_at_most_u64((const uint64_t *)self->query_start, (int32_t)self->queries,
                            (uint64_t)row);
}

static gbt_status refuse_uneven(const reading *self, int64_t row, bool in_side_files) {
    const int64_t line = self->lines[row], before = self->lines[row - 1];
    const char *path = in_side_files
                           ? self->file.shards->items[shard_of_line(line)].side[SIDE_WEIGHT]
                           : input_file_of(&self->file, line);
    return FAIL(GBT_ERROR_DATA,
                "%s:%lld: this weight differs from the one on line %lld%s in the same query, but "
                "%s weighs whole queries; give all the rows of a query one weight",
                path, line_number(line), line_number(before),
                shard_of_line(before) == shard_of_line(line) ? "" : " of the file before",
                self->request->objective->name);
}

gbt_status queries_check_weights(reading *self, bool in_side_files) {
    if (!reads_labels_of(self, LABELS_RELEVANCE))
        return GBT_OK;
    const int64_t row = first_uneven_row(self->result);
    return share_refusal(self->params->cluster,
                         row ? refuse_uneven(self, row, in_side_files) : GBT_OK);
}
