/* Runs of text: trimming, line ends, UTF-8 and normal forms. Nothing here heeds the locale. */
#ifndef GBT_IO_SOURCE_TEXT_H
#define GBT_IO_SOURCE_TEXT_H

#include "base/base.h"

/* Borrowed bytes. */
typedef struct span {
    const char *begin, *end;
} span;

/* This many bytes after any text that comes from a file can be read, so that scans take whole
 * words. The first of them is a line end. */
enum { TEXT_PADDING = 72 };

/* The most bytes of a line, or of a CSV row with line ends in it. A little more shows that one is
 * too long, whatever marks and line ends stand round it. */
enum { MAX_RECORD = 64 << 20, RECORD_SLACK = 8 };

static inline span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static inline size_t span_length(span text) {
    return (size_t)(text.end - text.begin);
}

static inline bool span_equal(span a, span b) {
    return span_length(a) == span_length(b) && memcmp(a.begin, b.begin, span_length(a)) == 0;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline char lower_case(char c) {
    return (char)(c | is_letter(c) << 5);
}

static inline bool is_space(char c) {
    return c == ' ' || c == '\t';
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline span span_trim(span text) {
    while (text.begin < text.end && is_space(*text.begin))
        text.begin++;
    while (text.begin < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

/* Steps over the LF, CR or CRLF at `at`. */
static inline const char *skip_line_end(const char *at) {
    return at + 1 + (at[0] == '\r' && at[1] == '\n');
}

/* The bytes of UTF-8's byte-order mark at the start of padded text: 3 or 0. */
static inline int byte_order_mark(const char *at) {
    return memcmp(at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Cuts the text up to the first `delimiter`, or all of it, off the front of `rest`. */
span span_take(span *rest, char delimiter);

/* Likewise for one line, which is returned without its end. */
span span_take_line(span *rest);

/* Whether `text` is the lower-case ASCII `word`, in any case. */
bool span_is_word(span text, const char *word);

/* The value of a run of decimal digits, capped at 2^62; -1 if `text` is anything else. */
int64_t span_whole_number(span text);

/* Counts LF, CR and CRLF, each where it ends. Looks at the byte after `text`. */
int64_t count_line_ends(span text);

/* Where the last line end of `text` ends, or its beginning if it has none. Looks likewise. */
const char *after_last_line_end(span text);

/* The first NUL or byte that isn't part of a UTF-8 character, or the end of `text`. */
const char *find_invalid_text(span text);

/* Such text is composed as it is, and folded by lower_case. */
bool span_is_ascii(span text);

typedef enum text_form {
    TEXT_COMPOSED, /* NFC: what looks the same is the same */
    TEXT_FOLDED,   /* and neither case nor width matters (NFKC) */
} text_form;

/* Sets `*copy` to `text` in that form, ended by NUL, for memory_free. Invalid UTF-8 stays as is. */
gbt_status text_normalise(span text, text_form form, char **copy);

/* The arguments for "%.*s" that show the start of a cell in a message. */
int shown_length(span text);
#define SHOWN(text) shown_length(text), (text).begin

/* The first few of `items`, separated by commas, and how many more there are. */
typedef struct listing {
    char text[640];
} listing;

listing list_briefly(const string_list *items);

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

#endif
