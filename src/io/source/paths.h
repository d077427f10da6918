/* What a value of data= names: its options, its files, their kinds, and the files beside them. */
#ifndef GBT_IO_SOURCE_PATHS_H
#define GBT_IO_SOURCE_PATHS_H

#include "io/source/text.h"

/* Cuts XGBoost's "?key=value&key=value" and "#cache" off `path`, unless they are part of a file's
 * name. Returns the options, which may be empty. */
char *path_cut_suffixes(char *path);

bool path_is_stdin(const char *path);

/* Adds the file `path`, or else those in that folder or of that pattern, in the order of their
 * bytes: at least one. Opens no file. */
gbt_status path_expand(const char *path, string_list *files);

/* Fails if one of the sorted `files` is named as a backup or an archive of another. */
gbt_status path_refuse_copies(const string_list *files);

typedef enum side_kind { SIDE_MARGIN, SIDE_GROUP, SIDE_QUERY, SIDE_WEIGHT, SIDE_KINDS } side_kind;

extern const char *const side_endings[SIDE_KINDS];

/* Sets `*side` to the path of that side file of `file`, for memory_free, or to NULL. */
gbt_status path_find_side(const char *file, side_kind kind, char **side);

/* Adds all that reading `value`, suffixes and all, would open by name. */
gbt_status path_list_inputs(const char *value, string_list *inputs);

/* Whether it ends in .gz or .zst. */
bool path_says_compressed(const char *path);

/* The failure that errno describes. */
gbt_status path_unreadable(const char *path);

#define CACHE_MAGIC "\x89gbtbin\n"

typedef struct file_signature {
    enum { FILE_UNKNOWN, FILE_GZIP, FILE_ZSTD, FILE_CACHE, FILE_JSON, FILE_FOREIGN } kind;
    const char *what; /* as in "the file is a workbook" */
    /* What to do if it was given as rows of text, or as a model; NULL if there is no advice. */
    const char *as_rows, *as_model;
} file_signature;

/* What a file is, by its first SIGNATURE_BYTES or all that it has. Rows of text are FILE_UNKNOWN,
 * and so is a path that isn't a regular file that can be read. */
enum { SIGNATURE_BYTES = 512 };
file_signature signature_of(span first);
file_signature signature_of_file(const char *path);

static inline bool is_compressed(file_signature file) {
    return file.kind == FILE_GZIP || file.kind == FILE_ZSTD;
}

#endif
