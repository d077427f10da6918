/* Takes the lines of a side file one by one, holding few at a time. */
#ifndef GBT_IO_LIBSVM_SIDE_FILE_H
#define GBT_IO_LIBSVM_SIDE_FILE_H

#include "io/reading.h"

/* Start from {0}. */
typedef struct side_file {
    input file;
    const char *data; /* the name of the shard that it lies beside */
    int64_t rows;     /* of that shard */
    int64_t line;     /* the last one taken */
    number_reader numbers;

    byte_buffer buffer;
    span rest;
    int64_t offset; /* of what follows `rest` */
    gbt_status status;
} side_file;

/* Whether any shard has such a file. */
bool side_files_exist(const reading *self, side_kind kind);

/* Fails if a shard with rows lacks the side file that another has, or if the data gives the same
 * `what` itself, as `given` says. */
gbt_status side_files_check(const reading *self, side_kind kind, bool given, const char *what);

/* Closes what `side` had open, and opens that of shard `which`, which has one. */
gbt_status side_open(const reading *self, int32_t which, side_kind kind, side_file *side);
void side_close(side_file *side);
void side_rewind(side_file *side);

/* The next line that isn't blank, trimmed and padded; false at the end or after a failure. */
bool side_take_line(side_file *side, span *text);

/* Any failure or fault so far. */
gbt_status side_verdict(const side_file *side);

/* Runs `parse` on that file of each shard from `first` to `end` that has one. */
typedef gbt_status side_parser(reading *self, int32_t which, side_file *side, void *context);
gbt_status side_files_each(reading *self, side_kind kind, int32_t first, int32_t end,
                           side_parser *parse, void *context);

/* The side files of this kind, as a note calls them. */
typedef struct side_names {
    char text[MESSAGE_SIZE];
} side_names;

side_names side_files_named(const reading *self, side_kind kind);

#endif
