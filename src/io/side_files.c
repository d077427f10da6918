/* The files that lie beside a data file and say more about its rows. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/labels.h"
#include "io/queries.h"

/* An open side file, whose lines are yet to be taken. */
typedef struct side_file {
    reading *owner;
    char path[PATH_MAX];
    input file;
    span rest;
    int64_t line;       /* the last one taken */
    int64_t most_items; /* the file has no more lines than this */
    number_reader numbers;
} side_file;

/* The next line that isn't blank, trimmed; false if there is none. */
static bool take_line(side_file *self, span *text) {
    while (self->rest.begin < self->rest.end) {
        self->line++;
        *text = span_trim(span_take_line(&self->rest));
        if (text->begin < text->end)
            return true;
    }
    return false;
}

static gbt_status refuse_twice(const side_file *self, const char *what) {
    return FAIL(GBT_ERROR_DATA, "%s: %s has %s already; keep only one of the two", self->path,
                self->owner->file.path, what);
}

/* Cuts the first number off a trimmed line. A comma, spaces or both come after it. */
static span take_number(span *rest) {
    span number = {rest->begin, rest->begin};
    while (number.end < rest->end && *number.end != ',' && !is_space(*number.end))
        number.end++;
    *rest = span_trim((span){number.end, rest->end});
    if (rest->begin < rest->end && *rest->begin == ',')
        *rest = span_trim((span){rest->begin + 1, rest->end});
    return number;
}

static gbt_status parse_margins(side_file *self) {
    table *result = self->owner->result;
    if (result->base_margins)
        return refuse_twice(self, "base margins");
    int64_t count = 0, capacity = 0, width = 0, lines = 0;
    for (span text; take_line(self, &text); lines++) {
        int64_t first = count;
        while (text.begin < text.end) {
            TRY(RESERVE(result->base_margins, capacity, count + 1));
            result->base_margins[count++] =
                margin_read(&self->file, &self->numbers, take_number(&text), self->line);
        }
        width = lines == 0 ? count : width;
        if (count - first != width)
            input_fault(&self->file, self->line,
                        "this line has %lld base margin%s where the first has %lld; give each the "
                        "same number",
                        (long long)(count - first), plural(count - first), (long long)width);
    }
    TRY(input_verdict(&self->file));
    int64_t each = count / result->rows;
    if (each == 0 || each > INT32_MAX || count % result->rows != 0 || (width > 1 && width != each))
        return FAIL(GBT_ERROR_DATA,
                    "%s: %lld line%s of base margins for the %lld row%s of %s; give a line to each "
                    "row, with a number for each of the model's outputs",
                    self->path, (long long)lines, plural(lines), (long long)result->rows,
                    plural(result->rows), self->owner->file.path);
    result->margin_columns = (int32_t)each;
    result->schema.side_margins |= !self->owner->request->like;
    return NOTE(self->owner, "%lld base margin%s a row from %s", (long long)each, plural(each),
                self->path);
}

static gbt_status parse_query_sizes(side_file *self) {
    enum { LARGEST_SIZE = INT32_MAX };
    table *result = self->owner->result;
    if (result->query_start)
        return refuse_twice(self, "queries");
    result->query_start = ALLOCATE_ZEROED(int64_t, self->most_items + 1);
    if (!result->query_start)
        return OUT_OF_MEMORY();
    int64_t rows = 0;
    for (span text; take_line(self, &text);) {
        int64_t size = span_whole_number(text);
        if (size < 1 || size > LARGEST_SIZE)
            return INPUT_FAIL(
                &self->file, self->line,
                "\"%.*s\" isn't the size of a query; write the number of its rows, 1 or more",
                SHOWN(text));
        result->query_start[++result->queries] = rows += size;
    }
    TRY(input_verdict(&self->file));
    if (rows != result->rows)
        return FAIL(GBT_ERROR_DATA,
                    "%s: the queries add up to %lld row%s, but %s has %lld; give each query's "
                    "number of rows, one a line",
                    self->path, (long long)rows, plural(rows), self->owner->file.path,
                    (long long)result->rows);
    return NOTE(self->owner, "query sizes from %s", self->path);
}

/* Gives each row its query's weight, in place: no query starts before its own number. */
static void spread_weights(table *data) {
    for (int64_t query = data->queries - 1; query >= 0; query--)
        for (int64_t row = data->query_start[query + 1] - 1; row >= data->query_start[query]; row--)
            data->weights[row] = data->weights[query];
}

static gbt_status refuse_weight_count(const side_file *self, int64_t count) {
    const table *result = self->owner->result;
    char queries[64] = "";
    if (result->queries > 0)
        (void)snprintf(queries, sizeof queries, ", or one for each query, of which it has %lld",
                       (long long)result->queries);
    return FAIL(GBT_ERROR_DATA, "%s: %lld weight%s for the %lld row%s of %s; give one a row%s",
                self->path, (long long)count, plural(count), (long long)result->rows,
                plural(result->rows), self->owner->file.path, queries);
}

static gbt_status parse_weights(side_file *self) {
    reading *owner = self->owner;
    table *result = owner->result;
    if (result->weights)
        return FAIL(GBT_ERROR_DATA, "%s: %s has weights of its own; keep only one of the two",
                    self->path, owner->file.path);
    TRY(weights_make_room(owner, result->rows));
    int64_t count = 0;
    for (span text; take_line(self, &text); count++) {
        float weight = weight_read(&self->file, &self->numbers, text, self->line);
        if (count < result->rows)
            store_weight(owner, count, self->line, weight);
    }
    TRY(input_verdict(&self->file));
    bool by_query = count != result->rows;
    if (by_query && (count == 0 || count != result->queries))
        return refuse_weight_count(self, count);
    if (by_query)
        spread_weights(owner->result);
    TRY(NOTE(owner, "%sweights from %s", by_query ? "query " : "", self->path));
    return queries_check_weights(owner, self->path);
}

typedef gbt_status side_parser(side_file *self);

static gbt_status open_and_parse(side_file *self, text_buffer *buffer, side_parser *parse) {
    TRY(input_open(&self->file, self->path));
    int64_t length = self->file.size - self->file.start;
    TRY(input_read(&self->file, self->file.start, length, buffer));
    input_scrub(&self->file, buffer->bytes, length, 1);
    self->rest = (span){buffer->bytes, buffer->bytes + length};
    self->most_items = length / 2 + 1;
    return parse(self);
}

/* Does nothing if there is no such file. */
static gbt_status read_side_file(reading *owner, const char *ending, side_parser *parse) {
    side_file self = {.owner = owner, .numbers = number_reader_start(false)};
    if (snprintf(self.path, PATH_MAX, "%s.%s", owner->file.path, ending) >= PATH_MAX ||
        access(self.path, F_OK) != 0)
        return GBT_OK;
    text_buffer buffer = {0};
    gbt_status status = open_and_parse(&self, &buffer, parse);
    input_close(&self.file);
    memory_free(buffer.bytes);
    return status;
}

gbt_status read_side_files(reading *self) {
    TRY(read_side_file(self, "base_margin", parse_margins));
    if (!self->request->objective)
        return GBT_OK;
    TRY(read_side_file(self, "group", parse_query_sizes));
    TRY(read_side_file(self, "query", parse_query_sizes));
    TRY(queries_check_weights(self, self->file.path));
    return read_side_file(self, "weight", parse_weights);
}
