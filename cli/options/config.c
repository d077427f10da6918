/* The config grammar: one `key = value` a line, # comments, and quotes without escapes. */
#include <errno.h>
#include <string.h>

#include "options/options.h"

enum { MAX_CONFIG_BYTES = 16 << 20 };

/* Text that is copied from a web page brings no-break spaces and curly quotes. */
static const char byte_order_mark[] = "\xef\xbb\xbf", no_break_space[] = "\xc2\xa0";

static bool starts_with_curly_quote(const char *text) {
    return strncmp(text, "\xe2\x80", 2) == 0 && text[2] && strchr("\x98\x99\x9c\x9d\x9e", text[2]);
}

/* The bytes of the blank that `text` starts with, or 0. */
static size_t blank_size(const char *text) {
    return *text == ' ' || *text == '\t' ? 1 : strncmp(text, no_break_space, 2) == 0 ? 2 : 0;
}

static char *skip_blanks(char *text) {
    while (blank_size(text))
        text += blank_size(text);
    return text;
}

/* Ends `text` at `length`, less the blanks before that. */
static char *trim_end(char *text, size_t length) {
    text[length] = '\0';
    char *end = text;
    for (char *at = skip_blanks(text); *at; at = skip_blanks(end))
        end = at + 1;
    *end = '\0';
    return text;
}

static outcome parse_value(char *text, const char *place, char **value) {
    text = skip_blanks(text);
    if (starts_with_curly_quote(text))
        return COMPLAIN(WRONG_CALL, "%sthe value has curly quotes; use \" or none", place);
    if (*text != '"' && *text != '\'') {
        *value = trim_end(text, strcspn(text, "#"));
        return DONE;
    }
    char *close = strchr(text + 1, *text);
    if (!close)
        return COMPLAIN(WRONG_CALL, "%sthe quote is never closed", place);
    const char *rest = skip_blanks(close + 1);
    if (*rest && *rest != '#')
        return COMPLAIN(WRONG_CALL, "%sstray text '%.60s' after the quoted value", place, rest);
    *close = '\0';
    *value = text + 1;
    return DONE;
}

static outcome parse_line(char *line, const char *place, settings *result) {
    line = skip_blanks(line);
    if (!*line || *line == '#')
        return DONE;
    size_t key_length = strcspn(line, "=#");
    if (line[key_length] != '=' || key_length == 0)
        return COMPLAIN(WRONG_CALL,
                        "%s'%.60s' is not key = value; a data file is given as data=FILE", place,
                        line);
    char *value;
    STEP(parse_value(line + key_length + 1, place, &value));
    return settings_add(result, trim_end(line, key_length), value, place);
}

static outcome parse_text(char *text, const char *path, settings *result) {
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    for (int number = 1; *text; number++) {
        char *line = text, *end = line + strcspn(line, "\r\n"), place[FILENAME_MAX + 16];
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        snprintf(place, sizeof place, "%s:%d: ", path, number);
        STEP(parse_line(line, place, result));
    }
    return DONE;
}

outcome config_read(const char *path, settings *result) {
    char *text = allocate(MAX_CONFIG_BYTES + 2, 1); /* only the pages that are filled count */
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(text, 1, MAX_CONFIG_BYTES + 1, file) : 0;
    const int error = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (error)
        return COMPLAIN(WRONG_CALL, "can't read the config file %s: %s", path, strerror(error));
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return COMPLAIN(WRONG_CALL, "the config file %s is UTF-16; save it as UTF-8", path);
    if (size > MAX_CONFIG_BYTES || strlen(text) < size)
        return COMPLAIN(WRONG_CALL,
                        "%s is not a config file, which is UTF-8 text of at most %d MiB; a data "
                        "file is given as data=FILE",
                        path, MAX_CONFIG_BYTES >> 20);
    return parse_text(text, path, result);
}
