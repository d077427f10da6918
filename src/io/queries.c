/* Grouping a file's rows into queries by their ids. */
#include "io/queries.h"

#include "base/memory.h"

static span id_of(const query_runs *self, int64_t run) {
    const char *begin = self->ids + self->items[run].id;
    return (span){begin, begin + self->items[run].id_length};
}

gbt_status queries_note(worker *reader, chunk *part, span id, int64_t line) {
    query_runs *runs = &reader->queries;
    int64_t length = id.end - id.begin;
    if (part->runs > 0 && runs->items[runs->count - 1].id_length == length &&
        (length == 0 || span_equal(id_of(runs, runs->count - 1), id)))
        return GBT_OK;
    TRY(RESERVE(runs->items, runs->capacity, runs->count + 1));
    TRY(RESERVE(runs->ids, runs->id_capacity, runs->id_bytes + length + 1));
    memcpy(runs->ids + runs->id_bytes, id.begin, (size_t)length);
    if (part->runs++ == 0)
        part->first_run = runs->count;
    runs->items[runs->count++] = (query_run){part->rows, line, runs->id_bytes, length};
    runs->id_bytes += length;
    return GBT_OK;
}

void query_runs_free(query_runs *self) {
    memory_free(self->items);
    memory_free(self->ids);
}

/* A run that the chunks' borders don't cut. */
typedef struct whole_run {
    span id;
    int64_t row, line;
} whole_run;

/* Returns their number, and ends them with one more that has only a row. */
static int64_t join_runs(const reading *self, whole_run *joined) {
    int64_t count = 0, rows = 0;
    for (const chunk *part = self->chunks; part < self->chunks + self->chunk_count; part++) {
        const query_runs *runs = &self->workers[part->thread].queries;
        for (int64_t i = part->first_run; i < part->first_run + part->runs; i++)
            if (count == 0 || !span_equal(joined[count - 1].id, id_of(runs, i)))
                joined[count++] =
                    (whole_run){id_of(runs, i), rows + runs->items[i].row, runs->items[i].line};
        rows += part->rows;
    }
    joined[count].row = rows;
    return count;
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
                    "the query \"%.*s\", which began on line %lld, comes back after another; sort "
                    "the rows by query, or give this one an id of its own",
                    SHOWN(run->id), (long long)found->line);
        break;
    }
    return GBT_OK;
}

static gbt_status check_ids(input *file, const whole_run *runs, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (span_length(runs[i].id) == 0) {
            input_fault(
                file, runs[i].line,
                "this row has no query id, but the one on line %lld has; give every row one",
                (long long)runs[i == 0].line);
            break;
        }
    dictionary seen = {0};
    gbt_status status =
        are_ascending(runs, count) ? GBT_OK : check_repeats(file, runs, count, &seen);
    dictionary_free(&seen);
    return status;
}

static gbt_status take_runs(reading *self, whole_run *runs) {
    table *result = self->result;
    int64_t count = join_runs(self, runs);
    if (count == 0 || (count == 1 && span_length(runs[0].id) == 0))
        return GBT_OK;
    result->query_start = ALLOCATE(int64_t, count + 1);
    if (!result->query_start)
        return OUT_OF_MEMORY();
    result->queries = count;
    for (int64_t i = 0; i <= count; i++)
        result->query_start[i] = runs[i].row;
    return check_ids(&self->file, runs, count);
}

gbt_status queries_finish(reading *self) {
    int64_t most = 0;
    for (int64_t i = 0; i < self->chunk_count; i++)
        most += self->chunks[i].runs;
    whole_run *runs = ALLOCATE(whole_run, most + 1);
    gbt_status status = runs ? take_runs(self, runs) : OUT_OF_MEMORY();
    memory_free(runs);
    return status;
}

/* The first row that weighs differently from the one before it in its query, or 0. */
static int64_t first_uneven_row(const table *data) {
    for (int64_t query = 0; data->weights && query < data->queries; query++)
        for (int64_t row = data->query_start[query] + 1; row < data->query_start[query + 1]; row++)
            if (data->weights[row] != data->weights[row - 1])
                return row;
    return 0;
}

gbt_status queries_check_weights(reading *self, const char *source) {
    table *result = self->result;
    const char *name = self->request->objective->name;
    int64_t row = first_uneven_row(result);
    if (row == 0)
        return GBT_OK;
    if (reads_labels_of(self, LABELS_RELEVANCE))
        return FAIL(GBT_ERROR_DATA,
                    "%s:%lld: this weight differs from the one on line %lld in the same query, but "
                    "%s weighs whole queries; give all the rows of a query one weight",
                    source, (long long)self->lines[row], (long long)self->lines[row - 1], name);
    memory_free(result->query_start);
    result->query_start = NULL;
    result->queries = 0;
    return NOTE(self, "the queries are unused, as weights differ within them and %s doesn't rank",
                name);
}
