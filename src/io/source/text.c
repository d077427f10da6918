/* Runs of text: cutting, line ends, UTF-8 and normal forms. */
#include "io/source/text.h"

#include <stdio.h>
#include <utf8proc.h>

#include "base/fast_paths.h"

span span_take(span *rest, char delimiter) {
    const char *found = memchr(rest->begin, delimiter, span_length(*rest));
    span taken = {rest->begin, found ? found : rest->end};
    rest->begin = found ? found + 1 : rest->end;
    return taken;
}

span span_take_line(span *rest) {
    span line = {rest->begin, rest->begin};
    while (line.end < rest->end && !is_line_end(*line.end))
        line.end++;
    rest->begin = rest->end - line.end > 1 ? skip_line_end(line.end) : rest->end;
    return line;
}

bool span_is_word(span text, const char *word) {
    for (; text.begin < text.end && *word; text.begin++, word++)
        if (lower_case(*text.begin) != *word)
            return false;
    return text.begin == text.end && !*word;
}

int64_t span_whole_number(span text) {
    const int64_t cap = INT64_C(1) << 62;
    int64_t value = 0;
    for (const char *at = text.begin; at < text.end; at++) {
        if (!is_digit(*at))
            return -1;
        value = value < cap / 10 ? value * 10 + (*at - '0') : cap;
    }
    return text.begin < text.end ? value : -1;
}

static inline bool ends_a_line(const char *at, bool returns) {
    return (at[0] == '\n') | (returns & (at[0] == '\r') & (at[1] != '\n'));
}

/* Runs short enough for a one-byte count let the compiler use every vector lane. */
static inline int64_t count_in_runs(span text, bool returns) {
    enum { RUN = 240 };
    int64_t total = 0;
    for (; text.end - text.begin >= RUN; text.begin += RUN) {
        uint8_t count = 0;
        for (int i = 0; i < RUN; i++)
            count += ends_a_line(text.begin + i, returns);
        total += count;
    }
    for (; text.begin < text.end; text.begin++)
        total += ends_a_line(text.begin, returns);
    return total;
}

int64_t count_line_ends(span text) {
    return memchr(text.begin, '\r', span_length(text)) ? count_in_runs(text, true)
                                                       : count_in_runs(text, false);
}

const char *after_last_line_end(span text) {
    while (text.end > text.begin && !ends_a_line(text.end - 1, true))
        text.end--;
    return text.end;
}

enum { RUN_BYTES = 256, LONGEST_TAIL = 3 };

static bool is_ascii_run(const char *at) {
    uint8_t bits = 0;
    for (int i = 0; i < RUN_BYTES; i++)
        bits |= (uint8_t)at[i] | (uint8_t)(at[i] - 1); /* NUL wraps round to the high bit */
    return bits < 0x80;
}

/* Judges each byte by the three before it, in vectors. The last character may be incomplete.
 * With utf8proc alone, a file in Cyrillic takes nearly twice as long to read. */
static bool is_utf8_run(const uint8_t *at) {
    uint8_t faults = 0;
    for (int i = 0; i < RUN_BYTES; i++) {
        const uint8_t byte = at[i], last = at[i - 1];
        const uint8_t due = (last >= 0xC0) | (at[i - 2] >= 0xE0) | (at[i - 3] >= 0xF0);
        faults |= due ^ ((byte & 0xC0) == 0x80);
        faults |= (byte == 0) | ((byte & 0xFE) == 0xC0) | (byte > 0xF4);
        faults |=
            ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xF0) & (byte < 0x90)); /* overlong */
        faults |= (last == 0xED) & (byte > 0x9F);                                /* surrogate */
        faults |= (last == 0xF4) & (byte > 0x8F);                                /* too high */
    }
    return !faults;
}

const char *find_invalid_text(span text) {
    const char *at = text.begin;
    while (at < text.end) {
        const char *stop = at + min_i64(RUN_BYTES, text.end - at);
        if (stop - at == RUN_BYTES && is_ascii_run(at))
            at = stop;
        if (stop - at == RUN_BYTES && at - text.begin >= LONGEST_TAIL &&
            takes_path(PATH_UTF8_RUNS) && is_utf8_run((const uint8_t *)at)) {
            for (at = stop - 1; (*at & 0xC0) == 0x80;) /* the next run has the last character */
                at--;
            continue;
        }
        while (at < stop) {
            utf8proc_int32_t point = (uint8_t)*at;
            utf8proc_ssize_t length =
                point < 0x80 ? 1 : utf8proc_iterate((const uint8_t *)at, text.end - at, &point);
            if (length < 0 || point == 0)
                return at;
            at += length;
        }
    }
    return at;
}

bool span_is_ascii(span text) {
    uint8_t bits = 0;
    for (const char *at = text.begin; at < text.end; at++)
        bits |= (uint8_t)*at;
    return bits < 0x80;
}

gbt_status text_normalise(span text, text_form form, char **copy) {
    utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE |
                                (form == TEXT_FOLDED ? UTF8PROC_CASEFOLD | UTF8PROC_COMPAT : 0);
    const uint8_t *bytes = (const uint8_t *)text.begin;
    utf8proc_ssize_t length = text.end - text.begin;
    utf8proc_ssize_t count = utf8proc_decompose(bytes, length, NULL, 0, options);
    if (count < 0) {
        *copy = string_copy(text.begin, span_length(text));
        return *copy ? GBT_OK : OUT_OF_MEMORY();
    }
    utf8proc_int32_t *points = ALLOCATE(utf8proc_int32_t, count + 1);
    *copy = (char *)points;
    if (!points)
        return OUT_OF_MEMORY();
    (void)utf8proc_decompose(bytes, length, points, count, options);
    (void)utf8proc_reencode(points, count, options); /* in place */
    return GBT_OK;
}

enum { MOST_SHOWN = 60 };

int shown_length(span text) {
    int length = 0, limit = (int)min_i64(text.end - text.begin, MOST_SHOWN);
    unsigned point;
    while (length < limit &&
           (!control_length(text.begin + length, text.end, &point) || point == '\t'))
        length++;
    while (length > 0 && text.begin + length < text.end && (text.begin[length] & 0xC0) == 0x80)
        length--;
    return length;
}

listing list_briefly(const string_list *items) {
    enum { MOST_ITEMS = 8 };
    listing result = {""};
    size_t used = 0;
    for (int64_t i = 0; i < min_i64(items->count, MOST_ITEMS); i++) {
        span item = span_of(items->items[i]);
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%.*s",
                                 i ? ", " : "", SHOWN(item));
    }
    if (items->count > MOST_ITEMS)
        (void)snprintf(result.text + used, sizeof result.text - used, " and %lld more",
                       (long long)items->count - MOST_ITEMS);
    return result;
}
