/* Writes users' texts so that a terminal, a spreadsheet or a shell takes them as text. */
#include <math.h>
#include <stdio.h>

#include "base/base.h"
#include "base/number.h"

int control_length(const char *at, const char *end, unsigned *point) {
    const uint8_t *bytes = (const uint8_t *)at;
    *point = bytes[0];
    if (*point < ' ' || *point == 0x7F)
        return 1;
    if (end - at >= 2 && bytes[0] == 0xC2 && (bytes[1] & 0xE0) == 0x80) {
        *point = bytes[1];
        return 2;
    }
    if (end - at < 3 || bytes[0] != 0xE2 || (bytes[1] & bytes[2] & 0x80) == 0)
        return 0;
    *point = 0x2000 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU);
    return (*point >= 0x202A && *point <= 0x202E) || (*point >= 0x2066 && *point <= 0x2069) ? 3 : 0;
}

typedef struct writer {
    char *bytes;
    int64_t capacity, size;
} writer;

static void put(writer *self, const char *text) {
    for (; *text; text++, self->size++)
        if (self->size < self->capacity)
            self->bytes[self->size] = *text;
}

/* Spells out its controls, except tabs and line feeds, and writes `escaped` for each `quote`. */
static void put_printable(writer *self, const char *text, char quote, const char *escaped) {
    for (const char *end = strchr(text, '\0'); text < end;) {
        unsigned point;
        const int length = *text == '\t' || *text == '\n' ? 0 : control_length(text, end, &point);
        char spelling[16] = {*text};
        if (length > 0)
            (void)snprintf(spelling, sizeof spelling, length > 1 ? "\\u%04x" : "\\x%02x", point);
        put(self, *text == quote ? escaped : spelling);
        text += max_i32(length, 1);
    }
}

/* A number or a lone sign is none, so labels such as -1 and + stay as they are. */
static bool may_be_formula(const char *text) {
    const char *start = text + strspn(text, " \t\n"), *end = strchr(start, '\0');
    double number;
    if (*start != '+' && *start != '-')
        return *start == '=' || *start == '@';
    return start[1] && !(parse_double(start, end, '.', &number) == end && isfinite(number));
}

static void put_cell(writer *self, const char *text) {
    const bool bare =
        text[0] && !strpbrk(text, ",;\t\"\n") && text[0] != ' ' && text[strlen(text) - 1] != ' ';
    put(self, bare ? "" : "\"");
    put(self, may_be_formula(text) ? "'" : "");
    put_printable(self, text, '"', "\"\"");
    put(self, bare ? "" : "\"");
}

static void put_word(writer *self, const char *text) {
    bool bare = text[0] != '\0';
    for (const char *at = text; *at; at++)
        bare &= (uint8_t)*at > ' ' && !strchr("!\"#$&'()*;<>?[\\]^`{|}~", *at);
    put(self, bare ? "" : "'");
    put_printable(self, text, '\'', "'\\''");
    put(self, bare ? "" : "'");
}

int64_t quote_text(const char *text, gbt_quoting purpose, char *buffer, int64_t capacity) {
    writer self = {buffer, capacity, 0};
    if (purpose == GBT_FOR_CSV)
        put_cell(&self, text);
    else if (purpose == GBT_FOR_SHELL)
        put_word(&self, text);
    else
        put_printable(&self, text, '\0', "");
    if (capacity > 0)
        buffer[min_i64(self.size, capacity - 1)] = '\0';
    return self.size;
}

shell_word shell_word_of(const char *text) {
    shell_word word;
    (void)quote_text(text, GBT_FOR_SHELL, word.text, sizeof word.text);
    return word;
}
