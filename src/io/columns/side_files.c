/* Reads the files beside the data: FILE.group, FILE.query, FILE.weight and FILE.base_margin. */
#include <stdio.h>

#include "io/columns/reading.h"

/* Gives its lines one by one, holding few at a time. Start from {0}. */
typedef struct side_file {
    input file;
    const char *data; /* the name of the shard that it lies beside */
    int64_t rows;     /* of that shard */
    int64_t line;     /* the last one taken */
    number_reader numbers;

    byte_buffer buffer;
    span rest;
    int64_t offset; /* of what follows `rest` */
    gbt_status status;
} side_file;

static const char *first_side_file(const reading *self, side_kind kind) {
    const shard_set *set = self->file.shards;
    for (int32_t which = 0; set && which < set->count; which++)
        if (set->items[which].side[kind])
            return set->items[which].side[kind];
    return NULL;
}

bool side_files_exist(const reading *self, side_kind kind) {
    return first_side_file(self, kind) != NULL;
}

/* The arguments for "%s%s" that name them all. */
#define SIDE_FILES(self, kind)                                                                     \
    first_side_file(self, kind), (self)->file.shards->count > 1 ? " and the like" : ""

/* Fails if a shard with rows lacks the side file that another has, or if the data gives the same
 * `what` itself, as `given` says. */
static gbt_status side_files_check(const reading *self, side_kind kind, bool given,
                                   const char *what) {
    const char *other = first_side_file(self, kind);
    if (given)
        return FAIL(GBT_ERROR_DATA, "%s: %s has %s; keep only one of the two", other,
                    self->file.path, what);
    for (int32_t which = 0; which < self->file.shards->count; which++) {
        const shard *file = &self->file.shards->items[which];
        if (!file->side[kind] && self->shard_start[which + 1] > self->shard_start[which])
            return FAIL(GBT_ERROR_DATA,
                        "%s: there is no %s%s, though there is %s; give every file one, or none",
                        file->path, file->path, side_endings[kind], other);
    }
    return GBT_OK;
}

static void side_close(side_file *side) {
    shards_free(side->file.shards);
    memory_free(side->buffer.bytes);
    *side = (side_file){0};
}

/* Closes what `side` had open, and opens that of shard `which`, which has one. */
static gbt_status side_open(const reading *self, int32_t which, side_kind kind, side_file *side) {
    const shard *data = &self->file.shards->items[which];
    side_close(side);
    input_init(&side->file, data->side[kind], self->file.encoding);
    side->data = data->path;
    side->rows = self->shard_start[which + 1] - self->shard_start[which];
    side->numbers = number_reader_start(STYLE_POINT);
    TRY(shards_list(side->file.path, &side->file.shards));
    return shards_open(side->file.shards, 0, 1, side->file.encoding, 1, &(meter){0});
}

static bool refill(side_file *side) {
    int64_t length;
    if (side->offset == side->file.shards->items[0].size || side->file.fault_line <= side->line + 1)
        return false;
    side->status = input_read_lines(&side->file, 0, side->offset, &side->buffer, &length);
    if (side->status != GBT_OK)
        return false;
    side->rest = side->offset == 0
                     ? input_scrub_head(&side->file, side->buffer.bytes, length, 0)
                     : input_scrub(&side->file, side->buffer.bytes, length, side->line + 1);
    side->offset += length;
    return true;
}

/* The next line that isn't blank, trimmed and padded; false at the end or after a failure. */
static bool side_take_line(side_file *side, span *text) {
    do {
        while (side->rest.begin != side->rest.end) {
            side->line++;
            *text = span_trim(span_take_line(&side->rest));
            if (text->begin < text->end)
                return true;
        }
    } while (refill(side));
    return false;
}

static gbt_status side_verdict(const side_file *side) {
    return side->status != GBT_OK ? side->status : input_verdict(&side->file);
}

/* Runs `parse` on that file of each shard from `first` to `end` that has one. */
typedef gbt_status side_parser(reading *self, int32_t which, side_file *side, void *context);
static gbt_status side_files_each(reading *self, side_kind kind, int32_t first, int32_t end,
                                  side_parser *parse, void *context) {
    side_file side = {0};
    gbt_status status = GBT_OK;
    for (int32_t which = first; which < end && status == GBT_OK; which++) {
        if (!self->file.shards->items[which].side[kind])
            continue;
        status = side_open(self, which, kind, &side);
        if (status == GBT_OK)
            status = parse(self, which, &side, context);
    }
    side_close(&side);
    return share_refusal(self->params->cluster, status);
}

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

gbt_status side_queries_read(reading *self) {
    for (side_kind kind = SIDE_GROUP; kind <= SIDE_QUERY; kind++) {
        if (!side_files_exist(self, kind))
            continue;
        int64_t capacity = 0;
        TRY(side_files_check(self, kind, self->query_start != NULL, "queries already"));
        TRY(side_files_each(self, kind, 0, self->file.shards->count, parse_query_sizes, &capacity));
        TRY(NOTE(self, "query sizes from %s%s", SIDE_FILES(self, kind)));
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
    side->line = side->offset = 0;
    side->rest = (span){0};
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

gbt_status side_weights_read(reading *self) {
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
    TRY(NOTE(self, "%sweights from %s%s", by_query ? "query " : "", SIDE_FILES(self, SIDE_WEIGHT)));
    return queries_check_weights(self, true);
}

/* Trees that were fitted on top of base margins mean something else without them. */
gbt_status margins_check_sources(const reading *self, bool in_columns) {
    const schema *like = self->request->like;
    if (side_files_exist(self, SIDE_MARGIN))
        return in_columns ? side_files_check(self, SIDE_MARGIN, true, "base margins already")
                          : GBT_OK;
    if (!like || in_columns)
        return GBT_OK;
    const file_layout *layout = &like->layout;
    const column_list *stored = &layout->roles[ROLE_MARGIN];
    const char *path = self->file.path, *name = self->keys[ROLE_MARGIN];
    if (!name && stored->count > 0)
        name = layout->names.count ? layout->names.items[stored->items[0]] : "of the training data";
    if (!name)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s: the base margin column %s is missing; add it, name another in "
                "base_margin_column, or give the margins in %s.base_margin",
                path, name, path);
}

/* Cuts the first number off a trimmed line. A comma, spaces or both come after it. */
static float take_margin(side_file *side, span *rest) {
    span number = {rest->begin, rest->begin};
    while (number.end < rest->end && *number.end != ',' && !is_space(*number.end))
        number.end++;
    *rest = span_trim((span){number.end, rest->end});
    if (rest->begin < rest->end && *rest->begin == ',')
        *rest = span_trim((span){rest->begin + 1, rest->end});
    return margin_read(&side->file, &side->numbers, number, side->line);
}

/* Sets the shard's item of `context` to the margins that a row has. */
static gbt_status scan_file(reading *self, int32_t which, side_file *side, void *context) {
    (void)self;
    long long count = 0, width = 0, lines = 0, rows = side->rows;
    for (span text; side_take_line(side, &text); lines++) {
        long long first = count;
        for (; text.begin < text.end; count++)
            (void)take_margin(side, &text);
        width = lines == 0 ? count : width;
        if (count - first != width)
            input_fault(&side->file, side->line,
                        "this line has %lld base margin%s where the first has %lld; give each the "
                        "same number",
                        count - first, plural(count - first), width);
    }
    TRY(side_verdict(side));
    long long each = ((int64_t *)context)[which] = rows ? count / rows : 0;
    if (each * rows != count || (rows > 0 && each == 0) || each > INT32_MAX ||
        (width > 1 && width != each))
        return FAIL(GBT_ERROR_DATA,
                    "%s: %lld line%s of base margins for the %lld row%s of %s; give a line to each "
                    "row, with a number for each of the model's outputs",
                    side->file.path, lines, plural(lines), rows, plural(rows), side->data);
    return GBT_OK;
}

static gbt_status scan_files(reading *self, int64_t *each) {
    const shard_set *set = self->file.shards;
    TRY(side_files_each(self, SIDE_MARGIN, self->part.first + (self->part.from > 0), self->part.end,
                        scan_file, each));
    TRY(share_sums(self->params->cluster, each, set->count));
    for (int32_t which = 0; which < set->count; which++) {
        if (each[which] && self->side_margins && each[which] != self->side_margins)
            return FAIL(GBT_ERROR_DATA,
                        "%s: %lld base margin%s a row, but the files before it have %d; give all "
                        "rows a number for each of the model's outputs",
                        set->items[which].side[SIDE_MARGIN], (long long)each[which],
                        plural(each[which]), self->side_margins);
        self->side_margins = max_i32(self->side_margins, (int32_t)each[which]);
    }
    return GBT_OK;
}

gbt_status side_margins_scan(reading *self) {
    if (self->side_margins || !side_files_exist(self, SIDE_MARGIN))
        return GBT_OK;
    TRY(side_files_check(self, SIDE_MARGIN, false, ""));
    int64_t *each = ALLOCATE_ZEROED(int64_t, self->file.shards->count);
    gbt_status status = each ? scan_files(self, each) : OUT_OF_MEMORY();
    memory_free(each);
    self->result->schema.side_margins |= !self->request->like;
    return status;
}

gbt_status side_margins_describe(reading *self) {
    const schema *like = self->request->like;
    if (self->side_margins)
        return NOTE(self, "%d base margin%s a row from %s%s", self->side_margins,
                    plural(self->side_margins), SIDE_FILES(self, SIDE_MARGIN));
    if (!like || !like->side_margins || self->keys[ROLE_MARGIN])
        return GBT_OK;
    return NOTE(self,
                "the training data had base margins, but there is no %s.base_margin, so these rows "
                "start from base_score",
                self->file.path);
}

/* How far a rank's rows have been given theirs. */
typedef struct margin_cursor {
    int64_t rows;
    int32_t shard;
    side_file side;
    span line; /* what is left of it */
} margin_cursor;

/* `margins` may be NULL, to skip them. */
static gbt_status take_margins(margin_cursor *cursor, int64_t count, float *margins) {
    side_file *side = &cursor->side;
    for (int64_t i = 0; i < count; i++) {
        if (cursor->line.begin == cursor->line.end && !side_take_line(side, &cursor->line))
            return side->status != GBT_OK ? side->status : input_changed(&side->file, 1);
        float margin = take_margin(side, &cursor->line);
        if (margins)
            margins[i] = margin;
    }
    return side_verdict(side);
}

/* Moves to the file that has the margins of the job's row `row`, if that is another. */
static gbt_status seek(const reading *self, margin_cursor *cursor, int64_t row) {
    if (cursor->side.file.shards && row < self->shard_start[cursor->shard + 1])
        return GBT_OK;
    while (row >= self->shard_start[cursor->shard + 1])
        cursor->shard++;
    cursor->line = (span){0};
    TRY(side_open(self, cursor->shard, SIDE_MARGIN, &cursor->side));
    return take_margins(cursor, (row - self->shard_start[cursor->shard]) * self->side_margins,
                        NULL);
}

gbt_status side_margins_take(reading *self) {
    table *result = self->result;
    if (self->side_margins == 0)
        return GBT_OK;
    if (!self->margins && !(self->margins = ALLOCATE_ZEROED(margin_cursor, 1)))
        return OUT_OF_MEMORY();
    margin_cursor *cursor = self->margins;
    const int64_t each = self->side_margins, first = first_own_row(self) + cursor->rows;
    result->margin_columns = self->side_margins;
    result->base_margins = ALLOCATE(float, result->rows *each);
    if (!result->base_margins)
        return OUT_OF_MEMORY();
    if (first + result->rows > job_rows(self))
        return input_changed(&self->file, self->part.head_start.line);
    for (int64_t done = 0, rows; done < result->rows; done += rows) {
        TRY(seek(self, cursor, first + done));
        rows = min_i64(result->rows - done, self->shard_start[cursor->shard + 1] - first - done);
        TRY(take_margins(cursor, rows * each, result->base_margins + done * each));
    }
    cursor->rows += result->rows;
    return GBT_OK;
}

void side_margins_close(reading *self) {
    if (self->margins)
        side_close(&self->margins->side);
    memory_free(self->margins);
}
