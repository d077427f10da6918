/* Runs the gbt program, and looks at what it wrote. */
#ifndef GBT_TESTS_CLI_PROGRAM_H
#define GBT_TESTS_CLI_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

#include "support/support.h"

extern char *out, *err; /* of the latest call */

/* Runs gbt with these words, which spaces separate, and checks its exit status. */
void gbt(int expected, const char *words);

/* Likewise a line of the shell, in which $GBT is the program. */
void shell(int expected, const char *line);

/* Those steps one by one. The result is the exit status, or minus the signal that ended it. */
pid_t start(const char *line);
void await_log(pid_t child, const char *part);
int finish(pid_t child);

bool exists(const char *path);
bool same_bytes(const char *path, const char *other);
int count(const char *text, const char *part);
int count_in_file(const char *path, const char *part);

/* Writes d.csv, four rows that one split fits, and t.csv, its first row. */
void write_data(void);

#endif
