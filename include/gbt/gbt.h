/* gbt: gradient-boosted trees on CPUs and GPUs. This header is the manual of the C API.
 *
 *     float x[4][2] = {{0, 1}, {1, 1}, {2, 0}, {3, 0}}, y[4] = {0, 0, 5, 5}, predicted[4];
 *     gbt_matrix rows = {.rows = 4, .columns = 2, .values = &x[0][0]};
 *     gbt_dataset *data = NULL;
 *     gbt_model *model = NULL;
 *     if (gbt_dataset_create(&(gbt_arrays){.features = rows, .labels = y}, &data) ||
 *         gbt_train(&(gbt_training){.data = data}, &model, NULL) ||
 *         gbt_predict(model, NULL, &rows, predicted, 4))
 *         fprintf(stderr, "%s\n", gbt_last_error());
 *     gbt_model_free(model);
 *     gbt_dataset_free(data);
 *
 * Rules for every function:
 * - Whatever can fail returns a gbt_status, which is zero for success. After a failure a handle
 *   that was to be made is NULL, and gbt_last_error says what went wrong and where.
 * - Arguments are borrowed for the length of the call. Each _free function accepts NULL.
 * - Datasets and models never change, so any number of threads may use one at once. So may they
 *   a gbt_params while nobody sets it.
 * - A NULL gbt_params stands for the defaults. Start every struct from zero, as above.
 * - The library never prints or exits, leaves locale and signals alone, and gives the same
 *   results whatever the caller's floating-point mode. */
#ifndef GBT_GBT_H
#define GBT_GBT_H

#include <stdbool.h>
#include <stdint.h>

#include "gbt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gbt_params gbt_params;
typedef struct gbt_dataset gbt_dataset;
typedef struct gbt_model gbt_model;
typedef struct gbt_output gbt_output;

/* Such as "0.1.0". */
const char *gbt_version(void);

/* The message of this thread's latest failure; valid until its next call into the library. */
const char *gbt_last_error(void);

/* ---- Parameters: XGBoost's names, aliases and defaults ---- */

gbt_status gbt_params_create(gbt_params **options);
void gbt_params_free(gbt_params *options);

/* Sets a key, as in ("max_depth", "8"); a NULL value restores its default. A failure changes
 * nothing, and its message has the nearest right spelling. */
gbt_status gbt_params_set(gbt_params *options, const char *key, const char *value);

typedef enum gbt_key_role {
    GBT_KEY_LIBRARY,      /* gbt_params_set takes it */
    GBT_KEY_COMMAND_LINE, /* only the gbt program takes it */
    GBT_KEY_FOREIGN,      /* XGBoost's; taken only with a value that changes nothing here */
} gbt_key_role;

/* The pointers stay valid for ever. */
typedef struct gbt_key {
    gbt_key_role role;
    const char *name, *group, *help;
    const char *alias, *default_value; /* each may be NULL */
    char values[1024];                 /* what it takes, in words */
} gbt_key;

/* Each describes a key: by its place in the list, whose end gives false, or by name or alias. */
bool gbt_key_at(int64_t index, gbt_key *key);
gbt_status gbt_key_find(const char *name, gbt_key *key);

/* The objectives or metrics that a key takes, one for each index until this gives false. */
bool gbt_key_choice(const char *key, int64_t index, const char **name, const char **summary);

/* ---- Datasets ---- */

/* Feature values in the caller's memory. NaN is missing, and so is an entry that a sparse row
 * lacks. Infinities count as the largest finite floats. A category is given as its code. */
typedef struct gbt_matrix {
    int64_t rows, columns;
    const float *values;      /* dense: [rows][columns]; sparse: one for each entry */
    const int64_t *row_start; /* sparse (CSR): [rows + 1] offsets, from 0; dense: NULL */
    const int32_t *index;     /* sparse: each entry's column, in any order but once in a row */
} gbt_matrix;

typedef struct gbt_arrays {
    gbt_matrix features;
    const float *labels;        /* [rows][label_columns]; classes as codes from 0; or NULL */
    const float *weights;       /* [rows], or NULL */
    const char *const *names;   /* [columns] of UTF-8, all different, or NULL */
    const int32_t *categorical; /* the columns that hold codes: whole numbers from 0 to 65534 */
    int64_t categorical_count;
    /* 0 means 1. Each target has a column. survival:aft takes a lower and an upper bound, which
     * may be INFINITY. */
    int64_t label_columns;
    const float *base_margins; /* [rows][margin_columns], which replace base_score; or NULL */
    int64_t margin_columns;    /* 0 means 1 */
    /* For ranking: [query_count] numbers of consecutive rows. A query's rows have one weight. */
    const int64_t *query_sizes;
    int64_t query_count;
} gbt_arrays;

/* Copies the arrays. */
gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset);

/* Reads a CSV or libsvm file to train on. Its content decides the columns' kinds, the categories
 * and the classes; `options` gives the objective and the input keys. */
gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset);

/* Reads a validation file, with the columns, categories and classes of a training set. */
gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset);

/* Likewise with those of a model: `labelled` to train it further, or not, to predict. */
gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset);

void gbt_dataset_free(gbt_dataset *dataset);

/* The pointers last as long as the dataset. */
typedef struct gbt_dataset_facts {
    int64_t rows, features;
    const char *const *notes; /* [note_count] lines that say what was understood of a file */
    int64_t note_count;
} gbt_dataset_facts;

gbt_status gbt_dataset_describe(const gbt_dataset *dataset, gbt_dataset_facts *facts);

/* ---- Training ---- */

typedef struct gbt_validation {
    const char *name;
    const gbt_dataset *data;
} gbt_validation;

typedef struct gbt_score {
    const char *set, *metric;
    double value;
} gbt_score;

/* Runs after each round, on the thread that called gbt_train. `round` starts at 0, or after the
 * input model's rounds. The scores come set by set, and last only as long as the call. Returning
 * false ends training, which then succeeds with the model so far. */
typedef bool gbt_round_callback(void *context, int64_t round, const gbt_score *scores,
                                int64_t count);

/* Only `data` is required. */
typedef struct gbt_training {
    const gbt_params *params;
    const gbt_dataset *data;
    const gbt_validation *valid; /* [valid_count] */
    int64_t valid_count;
    const gbt_model *model_in; /* the result is a copy of this, with more rounds */
    gbt_round_callback *on_round;
    void *context;
} gbt_training;

typedef struct gbt_training_summary {
    int64_t rounds; /* trained by this call, kept or not */
    int64_t ranks;
    int64_t train_rows, held_out_rows; /* as valid_fraction divided them */
    double bin_seconds, boost_seconds;
} gbt_training_summary;

/* The same data and parameters give the same model on any devices. `summary` may be NULL. */
gbt_status gbt_train(const gbt_training *training, gbt_model **booster,
                     gbt_training_summary *summary);

/* ---- Prediction ---- */

/* Each writes [rows][outputs] floats to `result`, which has room for `capacity`. A model that has
 * a best round predicts with the trees up to it. `options` gives `output` and the devices.
 *
 * gbt_predict reads the caller's matrix in place. A dense one has exactly the model's features; a
 * sparse one may have any width. */
gbt_status gbt_predict(const gbt_model *booster, const gbt_params *options,
                       const gbt_matrix *features, float *result, int64_t capacity);
gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity);

/* ---- Models: XGBoost's JSON, both ways ---- */

gbt_status gbt_model_load(const char *path, gbt_model **booster);
gbt_status gbt_model_from_json(const char *text, int64_t size, gbt_model **booster);
void gbt_model_free(gbt_model *booster);

/* Saves as gbt_output does, so a failure leaves an existing file as it was. */
gbt_status gbt_model_save(const gbt_model *booster, const char *path);

/* Whether gbt_model_save could write there now: worth asking before a long training. */
gbt_status gbt_model_check_save(const char *path);

/* Sets `size` to the length of the model's file, and copies its bytes, without a NUL, to `buffer`.
 * With a NULL buffer it only measures. */
gbt_status gbt_model_to_json(const gbt_model *booster, char *buffer, int64_t capacity,
                             int64_t *size);

/* The pointers last as long as the model. */
typedef struct gbt_model_facts {
    const char *objective;
    int64_t features;
    int64_t outputs;                  /* predictions for each row */
    int64_t rounds;                   /* in the model */
    const char *const *feature_names; /* [features], or NULL */
    const char *const *class_names;   /* [class_count], by code */
    int64_t class_count;              /* 0 if the labels were used as written */
    bool has_best;                    /* early stopping was asked for, so the next two exist */
    int64_t best_iteration;           /* counted from 0 */
    double best_score;
} gbt_model_facts;

gbt_status gbt_model_describe(const gbt_model *booster, gbt_model_facts *facts);

/* The names of a feature's categories, by code. `count` is 0 if it has none. */
gbt_status gbt_model_categories(const gbt_model *booster, int64_t feature,
                                const char *const **names, int64_t *count);

/* ---- The machine ---- */

typedef void gbt_line_callback(void *context, const char *line);

/* Gives a line each on the CPU, the driver, every GPU and NCCL, which says why if one is missing.
 * `gpus` receives the number of usable GPUs. */
gbt_status gbt_machine_describe(const gbt_params *options, gbt_line_callback *on_line,
                                void *context, int64_t *gpus);

typedef struct gbt_devices {
    const char *kind; /* "cpu" or "cuda" */
    int64_t ranks;
} gbt_devices;

/* What `device` and `workers` come to, or why they can't be had. It is cheap. */
gbt_status gbt_devices_check(const gbt_params *options, gbt_devices *devices);

/* ---- Output files, written whole or not at all ---- */

/* Whether gbt_output_open would succeed now. Leaves nothing behind. */
gbt_status gbt_output_check(const char *path);

/* Writes go to a temporary file, which gbt_output_commit syncs and renames. A symbolic link is
 * followed; a pipe, a device or /dev/stdout is written in place. One thread at a time. */
gbt_status gbt_output_open(const char *path, gbt_output **output);
gbt_status gbt_output_write(gbt_output *output, const char *bytes, int64_t size);

/* Writes one line a row: the shortest numbers that read back exactly, separated by commas. */
gbt_status gbt_output_write_rows(gbt_output *output, const gbt_params *options, const float *values,
                                 int64_t rows, int64_t columns);
gbt_status gbt_output_commit(gbt_output *output);

/* Discards whatever wasn't committed. */
void gbt_output_free(gbt_output *output);

#ifdef __cplusplus
}
#endif

#endif
