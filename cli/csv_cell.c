/* Quotes text as RFC 4180 does. */
#include "csv_cell.h"

#include <stdlib.h>
#include <string.h>

char *csv_cell(const char *text) {
    size_t length = strlen(text);
    if (length > 0 && !strpbrk(text, ",;\t\"\r\n") && text[0] != ' ' && text[length - 1] != ' ')
        return strdup(text);
    char *cell = malloc(2 * length + sizeof "\"\""), *end = cell;
    if (!cell)
        return NULL;
    *end++ = '"';
    for (; *text; text++) {
        if (*text == '"')
            *end++ = '"';
        *end++ = *text;
    }
    *end++ = '"';
    *end = '\0';
    return cell;
}
