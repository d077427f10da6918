/* Reads FILE.group, FILE.query and FILE.weight. */
#include "io/libsvm/side_files.h"

#include <stdio.h>

#include "io/columns/labels.h"
#include "io/columns/queries.h"
#include "io/libsvm/side_file.h"

static gbt_status parse_query_sizes(reading *self, int32_t which, side_file *side, void *context) {
    enum { LARGEST_SIZE = INT32_MAX };
    int64_t *capacity = context, rows = 0;
    for (span text; side_take_line(side, &text);) {
        int64_t size = span_whole_number(text);
        if (size < 1 || size > LARGEST_SIZE)
            return INPUT_FAIL(
                &side->file, side->line,
                "\"%.*s\" isn't the size of a query; write the number of its rows, 1 or more",
                SHOWN(text));
        rows += size;
        if (rows > side->rows)
            continue;
        TRY(RESERVE(self->query_start, *capacity, self->queries + 2));
        self->query_start[0] = 0;
        self->query_start[++self->queries] = self->shard_start[which] + rows;
    }
    TRY(side_verdict(side));
    if (rows == side->rows)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: the queries add up to %lld row%s, but %s has %lld; give each query's number "
                "of rows, one a line",
                side->file.path, (long long)rows, plural(rows), side->data, (long long)side->rows);
}

gbt_status read_side_queries(reading *self) {
    for (side_kind kind = SIDE_GROUP; kind <= SIDE_QUERY; kind++) {
        if (!side_files_exist(self, kind))
            continue;
        int64_t capacity = 0;
        TRY(side_files_check(self, kind, self->query_start != NULL, "queries already"));
        TRY(side_files_each(self, kind, 0, self->file.shards->count, parse_query_sizes, &capacity));
        TRY(NOTE(self, "query sizes from %s", side_files_named(self, kind).text));
    }
    return GBT_OK;
}

static gbt_status refuse_weight_count(const side_file *side, int64_t count, int64_t queries) {
    char other[64] = "";
    if (queries > 0)
        (void)snprintf(other, sizeof other, ", or one for each query, of which it has %lld",
                       (long long)queries);
    return FAIL(GBT_ERROR_DATA, "%s: %lld weight%s for the %lld row%s of %s; give one a row%s",
                side->file.path, (long long)count, plural(count), (long long)side->rows,
                plural(side->rows), side->data, other);
}

/* Counts in `context` the files that have a weight for each query. */
static gbt_status parse_weights(reading *self, int32_t which, side_file *side, void *context) {
    const int64_t start = self->shard_start[which], end = start + side->rows;
    const int64_t own = first_own_row(self), own_end = own + self->result->rows;
    int64_t count = 0, query = 0, queries = 0;
    span text;
    while (side_take_line(side, &text))
        count++;
    if (self->queries > 0 && side->rows > 0) { /* those that have rows in this shard */
        query = query_of_row(self, start);
        queries = query_of_row(self, end - 1) + 1 - query;
    }
    const bool by_query = count != side->rows && count == queries;
    TRY(side->status);
    side_rewind(side);
    for (int64_t row = start, next; side_take_line(side, &text); row = next) {
        float weight = weight_read(&side->file, &side->numbers, text, side->line);
        next = min_i64(by_query && row < end ? self->query_start[++query] : row + 1, end);
        for (int64_t at = max_i64(row, own); at < min_i64(next, own_end); at++)
            store_weight(self, at - own, first_line_of(which) - 1 + side->line, weight);
    }
    TRY(side_verdict(side));
    *(int64_t *)context += by_query && count > 0;
    return count == side->rows || (by_query && count > 0)
               ? GBT_OK
               : refuse_weight_count(side, count, queries);
}

gbt_status read_side_weights(reading *self) {
    if (!side_files_exist(self, SIDE_WEIGHT))
        return GBT_OK;
    TRY(side_files_check(self, SIDE_WEIGHT, self->result->weights != NULL, "weights of its own"));
    TRY(weights_make_room(self, self->result->rows));
    int32_t end = self->part.end; /* its last query may have brought rows of later shards */
    while (self->shard_start[end] < first_own_row(self) + self->result->rows)
        end++;
    int64_t by_query = 0;
    TRY(side_files_each(self, SIDE_WEIGHT, self->part.first, end, parse_weights, &by_query));
    TRY(share_sums(self->params->cluster, &by_query, 1));
    TRY(NOTE(self, "%sweights from %s", by_query ? "query " : "",
             side_files_named(self, SIDE_WEIGHT).text));
    return queries_check_weights(self, true);
}
