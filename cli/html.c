/* Escapes text for HTML. */
#include "html.h"

#include <string.h>

enum { CONTROL_PICTURES = 0x2400 };

void html_text(FILE *page, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || strchr("&<>\"'", *at))
            fprintf(page, "&#%d;", *at < ' ' ? CONTROL_PICTURES + *at : *at);
        else
            fputc(*at, page);
}

void html_name(FILE *page, const char *before, const char *name, const char *after) {
    fprintf(page, "%s<bdi>", before);
    html_text(page, name);
    fprintf(page, "</bdi>%s", after);
}

void html_count(FILE *page, int64_t count) {
    char digits[32];
    const int length = snprintf(digits, sizeof digits, "%lld", (long long)count);
    for (int i = 0; i < length; i++)
        fprintf(page, i > 0 && (length - i) % 3 == 0 ? ",%c" : "%c", digits[i]);
}
