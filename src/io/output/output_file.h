/* Writes a file whole or not at all: by temporary file, fsync and rename. */
#ifndef GBT_IO_OUTPUT_OUTPUT_FILE_H
#define GBT_IO_OUTPUT_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

/* A symbolic link is followed, and stays. What can't be replaced (a device, a pipe, or the
 * process's standard output or error) is written in place. */
typedef struct output_file {
    int descriptor;           /* -1 once closed */
    bool failed;              /* a write failed, so the content is incomplete */
    bool nameless;            /* the temporary file gets a name only when it is complete */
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

#endif
