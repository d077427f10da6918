/* Which files a call reads and writes, with the defaults of both forms of call. */
#ifndef GBT_CLI_PATHS_H
#define GBT_CLI_PATHS_H

#include <stdio.h>

#include "settings.h"

/* One that is too long for this is cut, and is still too long to open. */
typedef struct path_text {
    char text[FILENAME_MAX + 1];
} path_text;

#define STANDARD_OUTPUT "/dev/stdout"

/* model_dir/0010.model, for 10 rounds. */
path_text numbered_model_path(const settings *keys, int64_t rounds);

/* Where train saves under this value of model_out, which may be NULL. Empty for NONE. */
path_text saved_model_path(const settings *keys, const char *model_out);

/* The name with a mark before its ending, and a number too if that file exists. */
path_text unused_path(const char *name, const char *mark);

/* Takes "stdout" and "-" for STANDARD_OUTPUT. */
const char *stream_or_path(const char *name);

/* Likewise for name_pred or name_dump, which in XGBoost's form defaults to `old_default`. */
const char *output_path(const settings *keys, const char *key, const char *old_default);

/* The rows that predict and eval work on, or NULL: an argument before the config file, and then
 * test:data before data. XGBoost's form takes test:data first, and never the file's data. */
const char *test_data_path(const settings *keys);

/* Whether a value of data, test:data or eval[NAME] stands for standard input. */
bool is_standard_input(const char *value);

/* Fails as reading would if such a value names no file. It opens none. */
outcome find_rows(const char *value);

/* In either case. */
bool has_ending(const char *name, const char *ending);

#endif
