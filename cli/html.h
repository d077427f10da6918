/* Puts text and numbers into a web page. */
#ifndef GBT_CLI_HTML_H
#define GBT_CLI_HTML_H

#include <stdint.h>
#include <stdio.h>

/* Any text, as text: never as markup, and with control characters as their pictures. */
void html_text(FILE *page, const char *text);

/* Likewise between two pieces of markup, and unable to turn the direction of what follows. */
void html_name(FILE *page, const char *before, const char *name, const char *after);

/* With commas between the thousands. */
void html_count(FILE *page, int64_t count);

/* The style sheet, for light and dark screens of any width. */
extern const char html_style[];

#endif
