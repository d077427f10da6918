/* Finds the right word that is nearest to a misspelt one. */
#ifndef GBT_PARAMS_SPELLING_H
#define GBT_PARAMS_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

enum { SPELLING_MAX_LENGTH = 63 };

/* Start from {.word = ...}, and offer each candidate. */
typedef struct spelling {
    const char *word;
    int distance;
    char nearest[SPELLING_MAX_LENGTH + 1]; /* empty while no candidate is a plausible match */
} spelling;

/* Says whether the candidate is now the nearest. Of equally near ones the first stays. */
bool spelling_offer(spelling *self, const char *candidate, size_t length);

#endif
