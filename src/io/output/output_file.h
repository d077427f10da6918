/* Writes a file whole or not at all: by temporary file, fsync and rename. */
#ifndef GBT_IO_OUTPUT_OUTPUT_FILE_H
#define GBT_IO_OUTPUT_OUTPUT_FILE_H

#include <limits.h>

#include "collective/collective.h"

/* A symbolic link is followed, and stays. A device, a pipe, /dev/fd/N and the process's standard
 * output or error are written directly. A file that can't be replaced, or not by one of the same
 * owner, is overwritten once its new content is complete. */
typedef struct output_file {
    int descriptor;           /* -1 once closed */
    bool failed;              /* a write failed, so the content is incomplete */
    bool nameless;            /* the temporary file gets a name only when it is complete */
    bool overwrites;          /* it will be copied over the target, and may be in TMPDIR */
    char name[PATH_MAX];      /* as given, for messages */
    char target[PATH_MAX];    /* with links followed */
    char temporary[PATH_MAX]; /* empty while nameless, and when writing in place */
} output_file;

/* The caller calls output_file_close, whether or not this succeeds. */
gbt_status output_file_open(output_file *self, const char *path);
gbt_status output_file_write(output_file *self, const void *bytes, size_t size);
/* Puts what was written under the file's name. */
gbt_status output_file_commit(output_file *self);
/* Discards whatever wasn't committed. */
void output_file_close(output_file *self);

/* Whether `path` could be written now. Leaves nothing behind. */
gbt_status output_file_check(const char *path);

/* Refuses a name whose ending promises a format that gbt never writes. */
gbt_status output_check_ending(const char *path);

/* Whether the name has one of these endings, in either case. They are listed as in ".c .h ". */
bool ending_is_among(const char *path, const char *endings);

/* One output file that all workers of a job write to, in the order of their ranks. Rank 0 holds the
 * file. The others keep their parts in scratch files until the end, so only rank 0 needs to reach
 * the path. `cluster` may be NULL. The caller calls output_file_close, whether or not this
 * succeeds. */
gbt_status output_parts_open(output_file *self, const char *path, const communicator *cluster);

/* Collective, and left for the caller to conclude. */
gbt_status output_parts_commit(output_file *self, communicator *cluster);

/* One line a row, of the shortest numbers that read back exactly, separated by commas. */
gbt_status write_rows(output_file *file, const float *values, int64_t rows, int64_t columns,
                      int threads);

#endif
