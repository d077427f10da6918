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

typedef struct character {
    char bytes[5];
    int length;
    bool is_control;
    unsigned point; /* of a control */
} character;

/* A path needn't be UTF-8. A stray byte is taken as in Latin-1, which has controls too. */
static character first_character(const char *text) {
    const uint8_t lead = (uint8_t)text[0];
    character found = {.length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC2 ? 2 : 1};
    for (int i = 1; i < found.length; i++)
        found.length = (text[i] & 0xC0) == 0x80 ? found.length : 1;
    memcpy(found.bytes, text, (size_t)found.length);
    found.is_control =
        control_length(text, text + found.length, &found.point) || (lead & 0xE0) == 0x80;
    return found;
}

static void put_code(writer *self, unsigned point, bool one_byte) {
    char spelling[16];
    (void)snprintf(spelling, sizeof spelling, one_byte ? "\\x%02x" : "\\u%04x", point);
    put(self, spelling);
}

/* Spells out its controls, except tabs and line feeds, and writes `escaped` for each `quote`. */
static void put_printable(writer *self, const char *text, char quote, const char *escaped) {
    for (character next; *text; text += next.length) {
        next = first_character(text);
        if (next.is_control && *text != '\t' && *text != '\n')
            put_code(self, next.point, next.length == 1);
        else
            put(self, *text == quote ? escaped : next.bytes);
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

/* Only between $' and ' does a shell turn \x1b back into its byte. */
static void put_word_with_controls(writer *self, const char *text) {
    put(self, "$'");
    for (character next; *text; text += next.length) {
        next = first_character(text);
        const bool spelt = next.is_control || *text == '\'' || *text == '\\';
        for (int i = 0; spelt && i < next.length; i++)
            put_code(self, (uint8_t)text[i], true);
        put(self, spelt ? "" : next.bytes);
    }
    put(self, "'");
}

static bool has_control(const char *text) {
    while (*text && !first_character(text).is_control)
        text += first_character(text).length;
    return *text != '\0';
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
    else if (purpose == GBT_FOR_SHELL && has_control(text))
        put_word_with_controls(&self, text);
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
