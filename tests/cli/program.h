/* Runs the gbt program, and looks at what it wrote. */
#ifndef GBT_TESTS_CLI_PROGRAM_H
#define GBT_TESTS_CLI_PROGRAM_H

#include "support/support.h"

extern char *out, *err; /* of the latest call */

/* Runs gbt with these words, which spaces separate, and checks its exit status. */
void gbt(int expected, const char *words);

int count(const char *text, const char *part);
int count_in_file(const char *path, const char *part);

/* Writes d.csv, four rows that one split fits, and t.csv, its first row. */
void write_data(void);

#endif
