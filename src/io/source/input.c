/* Checking that an input's lines are text, and keeping its earliest fault. */
#include "io/source/input.h"

#include <stdarg.h>
#include <stdio.h>

#include "io/cache/format.h"
#include "io/columns/plain_number.h"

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

/* What is wrong with a file that begins so, if it is of a known kind other than ours; or NULL. */
static const char *other_kind(const char *bytes, int64_t length) {
    enum { TAR_MARK = 257 };
    if (length > TAR_MARK && memcmp(bytes + TAR_MARK - 1, "\0ustar", sizeof "ustar") == 0)
        return "is a tar archive; unpack it with tar -xf, and give the file or its folder";
    static const struct {
        const char *bytes, *complaint;
    } signatures[] = {
        {"\x1F\x8B", "is compressed twice; unpack it once"},
        {"\xFD\x37\x7A\x58", "is compressed with xz; unpack it with xz -d"},
        {"BZh91AY&SY", "is compressed with bzip2; unpack it with bzip2 -d"},
        {"PK\x03\x04", "is a zip archive or a workbook; unpack it, or save it as CSV"},
        {"PAR1\x15", "is Parquet; save it as CSV"},
        {"\xD0\xCF\x11\xE0", "is a workbook; save it as CSV"},
        {"{\"", "is JSON; save rows as CSV, and give a model as model_in"},
        {"[{\"", "is JSON; save it as CSV"},
        {"\x93NUMPY", "is a NumPy array; save it as CSV"},
        {"\x01\xAB\xFF\xFF", "is a binary DMatrix of XGBoost; use the text that it was made from"},
        {CACHE_MAGIC,
         "is a binned cache; give its own path alone, uncompressed and without a suffix"},
        {"\xFF\xFE", "is UTF-16; add encoding=utf-16, or save it as UTF-8"},
        {"\xFE\xFF", "is UTF-16; add encoding=utf-16, or save it as UTF-8"},
        {"\xC3\xAF\xC2\xBB\xC2\xBF", "begins with UTF-8's byte-order mark, read in another "
                                     "encoding; leave encoding= out"},
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(bytes, signatures[i].bytes, strlen(signatures[i].bytes)) == 0)
            return signatures[i].complaint;
    return NULL;
}

span input_scrub_head(input *self, char *bytes, int64_t length, int32_t which) {
    const char *complaint = other_kind(bytes, length);
    if (complaint) {
        input_fault(self, first_line_of(which), "the file %s", complaint);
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
        return FAIL(GBT_ERROR_DATA, "%s:%lld: %s (rank %d)", PLACE(self, line), self->fault, rank);
    return FAIL(GBT_ERROR_DATA, "%s:%lld: %s", PLACE(self, line), self->fault);
}
