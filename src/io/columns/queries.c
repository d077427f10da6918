/* Groups rows into queries by their ids. */
#include "io/columns/reading.h"

static span id_of(const query_runs *self, int64_t run) {
    const char *begin = self->ids + self->items[run].id;
    return (span){begin, begin + self->items[run].id_length};
}

gbt_status queries_note(reader_thread *reader, chunk *part, const row_cell *cell) {
    query_runs *runs = &reader->queries;
    const span id = cell->text;
    int64_t length = id.end - id.begin;
    if (part->runs > 0 && runs->items[runs->count - 1].id_length == length &&
        (length == 0 || span_equal(id_of(runs, runs->count - 1), id)))
        return GBT_OK;
    TRY(RESERVE(runs->items, runs->capacity, runs->count + 1));
    TRY(RESERVE(runs->ids, runs->id_capacity, runs->id_bytes + length + 1));
    memcpy(runs->ids + runs->id_bytes, id.begin, (size_t)length);
    if (part->runs++ == 0)
        part->first_run = runs->count;
    runs->items[runs->count++] =
        (query_run){cell->row - part->first_row, cell->line, runs->id_bytes, length};
    runs->id_bytes += length;
    return GBT_OK;
}

/* A run that the chunks' borders don't cut. */
typedef struct whole_run {
    span id;
    int64_t row, line;
} whole_run;

typedef struct run_list {
    whole_run *items;
    int64_t count, capacity;
} run_list;

/* Does nothing if `run` continues the last one. */
static gbt_status add_run(run_list *self, whole_run run) {
    if (self->count > 0 && span_equal(self->items[self->count - 1].id, run.id))
        return GBT_OK;
    TRY(RESERVE(self->items, self->capacity, self->count + 1));
    self->items[self->count++] = run;
    return GBT_OK;
}

static gbt_status join_own_runs(const reading *self, run_list *joined) {
    int64_t rows = first_own_row(self);
    for (const chunk *part = self->part.chunks; part < self->part.chunks + self->part.chunk_count;
         part++) {
        const query_runs *runs = &self->per_thread[part->thread].queries;
        for (int64_t i = part->first_run; i < part->first_run + part->runs; i++)
            TRY(add_run(joined, (whole_run){id_of(runs, i), rows + runs->items[i].row,
                                            runs->items[i].line}));
        rows += part->rows;
    }
    return GBT_OK;
}

/* Replaces the runs by those of all ranks, whose ids are kept in `all`. */
static gbt_status join_all_runs(communicator *cluster, run_list *runs, gathered *all) {
    byte_buffer mine = {0};
    for (int64_t i = 0; i < runs->count; i++) {
        const whole_run *run = &runs->items[i];
        put_number(&mine, run->row);
        put_number(&mine, run->line);
        put_number(&mine, run->id.end - run->id.begin);
        put_items(&mine, run->id.begin, run->id.end - run->id.begin, 1);
    }
    gbt_status status = mine.status
                            ? OUT_OF_MEMORY()
                            : comm_gather_parts(cluster, mine.bytes, mine.size, all, READING_STEP);
    memory_free(mine.bytes);
    TRY(status);
    runs->count = 0;
    for (byte_reader bytes = {all->bytes, all->bytes + all->start[worker_count(cluster)], false};
         bytes.at < bytes.end && !bytes.failed;) {
        whole_run run;
        run.row = take_number(&bytes, 0, INT64_MAX);
        run.line = take_number(&bytes, 0, INT64_MAX);
        const int64_t length = take_count(&bytes, 1);
        run.id = (span){bytes.at, bytes.at + length};
        bytes.at += length;
        TRY(add_run(runs, run));
    }
    return GBT_OK;
}

/* Ids in order, as numbers or as texts of one length, can't repeat, and need no dictionary. */
static bool are_ascending(const whole_run *runs, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        size_t before = span_length(runs[i - 1].id), after = span_length(runs[i].id);
        if (before == after ? memcmp(runs[i - 1].id.begin, runs[i].id.begin, after) > 0
                            : before > after)
            return false;
    }
    return true;
}

static gbt_status check_repeats(input *file, const whole_run *runs, int64_t count,
                                dictionary *seen) {
    for (const whole_run *run = runs; run < runs + count; run++) {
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

static gbt_status check_ids(input *file, const whole_run *runs, int64_t count) {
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
    TRY(join_own_runs(self, runs));
    if (worker_count(self->params->cluster) > 1)
        TRY(join_all_runs(self->params->cluster, runs, ids));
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

/* The first row that weighs differently from the one before it in its query, or 0. */
static int64_t first_uneven_row(const table *data) {
    for (int64_t query = 0; data->weights && query < data->queries; query++)
        for (int64_t row = data->query_start[query] + 1; row < data->query_start[query + 1]; row++)
            if (data->weights[row] != data->weights[row - 1])
                return row;
    return 0;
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
    table *result = self->result;
    communicator *cluster = self->params->cluster;
    const char *name = self->request->objective->name;
    int64_t row = first_uneven_row(result);
    if (reads_labels_of(self, LABELS_RELEVANCE))
        return share_refusal(cluster, row ? refuse_uneven(self, row, in_side_files) : GBT_OK);
    TRY(share_sums(cluster, &row, 1));
    if (row == 0)
        return GBT_OK;
    memory_free(self->query_start);
    self->query_start = NULL;
    self->queries = 0;
    memory_free(result->query_start);
    result->query_start = NULL;
    result->queries = 0;
    return NOTE(self, "the queries are unused, as weights differ within them and %s doesn't rank",
                name);
}
