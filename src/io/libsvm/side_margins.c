/* Reads FILE.base_margin twice: to check it and find its shape, and then row by row. */
#include "io/libsvm/side_margins.h"

#include "io/columns/labels.h"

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
        return NOTE(self, "%d base margin%s a row from %s", self->side_margins,
                    plural(self->side_margins), side_files_named(self, SIDE_MARGIN).text);
    if (!like || !like->side_margins || self->keys[ROLE_MARGIN])
        return GBT_OK;
    return NOTE(self,
                "the training data had base margins, but there is no %s.base_margin, so these rows "
                "start from base_score",
                self->file.path);
}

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

gbt_status side_margins_take(reading *self, margin_cursor *cursor) {
    table *result = self->result;
    if (self->side_margins == 0)
        return GBT_OK;
    const int64_t each = self->side_margins, first = first_own_row(self) + cursor->rows;
    result->margin_columns = self->side_margins;
    result->base_margins = ALLOCATE(float, result->rows *each);
    if (!result->base_margins)
        return OUT_OF_MEMORY();
    if (first + result->rows > job_rows(self))
        return input_changed(&self->file, self->head_start.line);
    for (int64_t done = 0, rows; done < result->rows; done += rows) {
        TRY(seek(self, cursor, first + done));
        rows = min_i64(result->rows - done, self->shard_start[cursor->shard + 1] - first - done);
        TRY(take_margins(cursor, rows * each, result->base_margins + done * each));
    }
    cursor->rows += result->rows;
    return GBT_OK;
}
