/* Checking that an input's lines are text, and keeping its earliest fault. */
#include "io/source/input.h"

#include <stdarg.h>
#include <stdio.h>

#include "io/source/plain_number.h"

void input_init(input *self, const char *path, const char *encoding) {
    bool plain = !encoding || span_is_word(span_of(encoding), "utf-8") ||
                 span_is_word(span_of(encoding), "utf8");
    *self = (input){.path = path,
                    .encoding = plain ? NULL : encoding,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .fault_line = INT64_MAX};
}

const char *input_file_of(const input *self, int64_t line) {
    return self->shards ? shard_name(&self->shards->items[shard_of_line(line)]) : self->path;
}

line_name input_line_name(const input *self, int64_t line) {
    line_name name;
    bool several = self->shards && self->shards->count > 1;
    (void)snprintf(name.text, sizeof name.text, "line %lld%s%s", line_number(line),
                   several ? " of " : "", several ? input_file_of(self, line) : "");
    return name;
}

gbt_status input_read_lines(const input *self, int32_t which, int64_t offset, byte_buffer *buffer,
                            int64_t *length) {
    enum { FIRST_BYTES = 1 << 16, ENOUGH_LINES = 64, AMPLE_BYTES = 1 << 22, FEWEST_LINES = 4 };
    const int64_t left = self->shards->items[which].size - offset;
    for (int64_t wanted = FIRST_BYTES;; wanted *= 4) {
        *length = min_i64(wanted < MAX_RECORD ? wanted : MAX_RECORD + RECORD_SLACK, left);
        TRY(shards_read(self->shards, which, offset, *length, buffer));
        if (*length == left)
            return GBT_OK;
        span text = {buffer->bytes, buffer->bytes + *length};
        int64_t lines = count_line_ends(text);
        if (lines < (wanted < AMPLE_BYTES ? ENOUGH_LINES : FEWEST_LINES) && wanted < MAX_RECORD)
            continue;
        if (lines > 0)
            *length = after_last_line_end(text) - text.begin;
        memset(buffer->bytes + *length, '\n', TEXT_PADDING);
        return GBT_OK;
    }
}

/* The length of the text before its first line that is too long. */
static int64_t check_lengths(input *self, char *bytes, int64_t length, int64_t line) {
    for (const char *at = bytes; bytes + length - at > MAX_RECORD; line++) {
        const char *end = find_line_end(at);
        if (end - at > MAX_RECORD) {
            input_fault(self, line,
                        "this line is longer than %d MiB; check that the file is text, with a "
                        "line end after each row",
                        MAX_RECORD >> 20);
            memset(bytes + (at - bytes), '\n', TEXT_PADDING);
            return at - bytes;
        }
        at = skip_line_end(end);
    }
    return length;
}

static void report_invalid(input *self, char byte, int64_t line) {
    if (byte == '\0')
        input_fault(self, line,
                    "a NUL byte, as in UTF-16 or a binary file; save the file as UTF-8 text, or "
                    "add encoding=utf-16le if it is that");
    else if (self->encoding)
        input_fault(self, line,
                    "this line isn't valid %s; give the file's own encoding=", self->encoding);
    else
        input_fault(self, line,
                    "byte 0x%02X isn't UTF-8; save the file as UTF-8, or name its encoding, as in "
                    "encoding=windows-1252",
                    (uint8_t)byte);
}

span input_scrub(input *self, char *bytes, int64_t length, int64_t line) {
    span text = {bytes, bytes + check_lengths(self, bytes, length, line)};
    const char *bad = find_invalid_text(text);
    if (bad < text.end)
        report_invalid(self, *bad, line + count_line_ends((span){bytes, bad}));
    for (; bad < text.end; bad = find_invalid_text((span){bad + 1, text.end}))
        bytes[bad - bytes] = '_';
    return text;
}

span input_scrub_head(input *self, char *bytes, int64_t length, int32_t which) {
    const file_signature file = signature_of((span){bytes, bytes + length});
    if (file.as_rows || is_compressed(file)) {
        input_fault(self, first_line_of(which), "the file is %s; %s",
                    file.as_rows ? file.what : "compressed twice",
                    file.as_rows ? file.as_rows : "unpack it once");
        memset(bytes, '\n', TEXT_PADDING);
        return (span){bytes, bytes};
    }
    int mark = byte_order_mark(bytes);
    return input_scrub(self, bytes + mark, length - mark, first_line_of(which));
}

void input_fault(input *self, int64_t line, const char *format, ...) {
    if (line >= self->fault_line)
        return;
    pthread_mutex_lock(&self->lock);
    if (line < self->fault_line) {
        self->fault_line = line;
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(self->fault, sizeof self->fault, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&self->lock);
}

gbt_status input_verdict(const input *self) {
    int64_t line = self->fault_line;
    if (line == INT64_MAX)
        return GBT_OK;
    int32_t rank = self->ranks - 1;
    while (rank > 0 && (self->rank_lines[rank] == 0 || self->rank_lines[rank] > line))
        rank--;
    if (self->ranks > 1)
        return FAIL(GBT_ERROR_DATA, "%s:%lld: %s (worker %d)", PLACE(self, line), self->fault,
                    rank);
    return FAIL(GBT_ERROR_DATA, "%s:%lld: %s", PLACE(self, line), self->fault);
}
