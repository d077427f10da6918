/* Showing users' texts, such as the names of columns and classes, where they could do harm. */
#ifndef GBT_QUOTING_H
#define GBT_QUOTING_H

#include "gbt/status.h"

GBT_BEGIN_C

/* Each of these spells out control characters other than tabs and line feeds, as in \x1b. */
typedef enum gbt_quoting {
    GBT_FOR_TERMINAL,
    /* One cell, in quotes if it needs them. A text that a spreadsheet would take for a formula,
     * such as =1+2, gets an apostrophe in front. A number such as -1 doesn't. */
    GBT_FOR_CSV,
    /* One word, in quotes if it needs them. With any control character, it has the form $'a\x09b'.
     */
    GBT_FOR_SHELL
} gbt_quoting;

/* Like snprintf, it writes at most `capacity` bytes, of which the last is a NUL, and returns the
 * length of the whole result. `buffer` may be NULL, and a NULL `text` is empty. Thread-safe. */
int64_t gbt_quote(const char *text, gbt_quoting purpose, char *buffer, int64_t capacity);

GBT_END_C

#endif
