/* Skips each shard's header, and the blank lines at its end. */
#include "io/source/shard_rows.h"

#include "base/parallel.h"

typedef struct search {
    reading *owner;
    const cut_rules *rules;
    shard_rows *found;
} search;

static const char *format_name(input_format format) {
    return format == FORMAT_CSV ? "CSV" : "libsvm";
}

static gbt_status find_start(const search *self, int32_t which, byte_buffer *buffer,
                             shard_rows *rows) {
    reading *owner = self->owner;
    int64_t length;
    TRY(input_read_lines(&owner->file, which, 0, buffer, &length));
    span head = input_scrub_head(&owner->file, buffer->bytes, length, which);
    rows->start = (text_position){head.begin - buffer->bytes, first_line_of(which)};
    input_format format = owner->format_given ? FORMAT_AUTO : format_of(head);
    bool found = head.begin < head.end;
    if (format != FORMAT_AUTO && format != owner->format) {
        input_fault(&owner->file, rows->start.line,
                    "this file is %s, but %s is %s; give files of one format, by a pattern if "
                    "there are others",
                    format_name(format), input_file_of(&owner->file, owner->head_start.line),
                    format_name(owner->format));
        found = false;
    }
    if (found && self->rules->find_body)
        TRY(self->rules->find_body(self->rules->context, head, &rows->start, &found));
    if (!found)
        rows->end = 0;
    return GBT_OK;
}

/* Takes void lines off the end of `text`, counts those that aren't blank, and says whether it came
 * to another. The first line is left unless it is `whole`. */
static bool drop_void_lines(const cut_rules *rules, span *text, bool whole, int64_t *written) {
    while (text->begin < text->end) {
        span line = {text->end, text->end};
        line.end -= line.end[-1] == '\n';
        line.end -= line.end > text->begin && line.end[-1] == '\r';
        for (line.begin = line.end; line.begin > text->begin && !is_line_end(line.begin[-1]);)
            line.begin--;
        if (line.begin == text->begin && !whole)
            return false;
        if (!rules->is_void(rules->context, line))
            return true;
        *written += span_length(span_trim(line)) > 0;
        text->end = line.begin;
    }
    return false;
}

static gbt_status find_end(const search *self, int32_t which, byte_buffer *buffer,
                           shard_rows *rows) {
    int64_t written = 0;
    for (int64_t window = 1 << 14; rows->end > rows->start.offset && window <= MAX_RECORD;) {
        const int64_t from = max_i64(rows->end - window, rows->start.offset);
        TRY(shards_read(self->owner->file.shards, which, from, rows->end - from, buffer));
        span text = {buffer->bytes, buffer->bytes + (rows->end - from)};
        bool solid = drop_void_lines(self->rules, &text, from == rows->start.offset, &written);
        const int64_t end = from + (text.end - text.begin);
        window *= end == rows->end ? 4 : 1;
        rows->end = end;
        if (solid)
            break;
    }
    const input_part *part = &self->owner->part;
    self->owner->void_rows += which > part->first || part->from == 0 ? written : 0;
    return GBT_OK;
}

static gbt_status find_rows(void *context, int64_t task, int thread) {
    const search *self = context;
    reading *owner = self->owner;
    const int32_t which = (int32_t)(owner->part.first + task);
    byte_buffer *buffer = &owner->workers[thread].buffer;
    shard_rows *rows = &self->found[task];
    *rows = (shard_rows){self->rules->body, owner->file.shards->items[which].size};
    if (which != shard_of_line(owner->head_start.line))
        TRY(find_start(self, which, buffer, rows));
    return self->rules->is_void ? find_end(self, which, buffer, rows) : GBT_OK;
}

gbt_status find_shard_rows(reading *self, const cut_rules *rules, shard_rows *found) {
    return parallel_try(self->threads, self->part.end - self->part.first, find_rows,
                        &(search){self, rules, found});
}
