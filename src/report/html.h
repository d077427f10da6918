/* The parts that the report's page is put together from. */
#ifndef GBT_REPORT_HTML_H
#define GBT_REPORT_HTML_H

#include "report/report.h"

/* Any text, as text: never as markup, and with control characters as their pictures. */
void html_text(byte_buffer *page, const char *text);

/* Likewise between two pieces of markup, and unable to turn the direction of what follows. */
void html_name(byte_buffer *page, const char *before, const char *name, const char *after);

/* With commas between the thousands. */
void html_count(byte_buffer *page, int64_t count);

/* The style sheet, for light and dark screens of any width. */
extern const char html_style[];

/* A figure for each metric, with a curve for each set and the best round marked. */
void html_charts(byte_buffer *page, const gbt_history *scores);

/* The section on what was understood of the data. */
void html_columns(byte_buffer *page, const report *self);

#endif
