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
 * - Arguments are borrowed for the length of the call, but for a trainer's datasets and callback.
 *   Each _free function accepts NULL.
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
typedef struct gbt_trainer gbt_trainer;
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
    const int32_t *categorical; /* the columns that hold codes: whole numbers from 0 to 2^20 - 1 */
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

/* ---- Training in a loop of your own ----
 *
 *     gbt_trainer_create(&training, GBT_WATCH_EVAL_METRIC, &trainer);
 *     while (!gbt_trainer_is_done(trainer)) {
 *         gbt_trainer_margins(trainer, NULL, margins, count);
 *         ... g and h from the margins ...
 *         gbt_trainer_boost(trainer, g, h, count);
 *     }
 *     gbt_trainer_model(trainer, &model);
 *
 * One thread at a time may use a trainer, and it may rest for any time between calls. A call that
 * is refused for its arguments changes nothing. After a failure within a round, such as a GPU's,
 * the trainer still gives its model of the earlier rounds. */

/* What early stopping follows: eval_metric, or the caller's score with its better direction. */
typedef enum gbt_watch { GBT_WATCH_EVAL_METRIC, GBT_WATCH_LOWER, GBT_WATCH_HIGHER } gbt_watch;

/* Checks and bins as gbt_train does. The datasets and the callback's context must outlive the
 * trainer; all else is copied. The callback runs within gbt_trainer_boost. */
gbt_status gbt_trainer_create(const gbt_training *training, gbt_watch watch, gbt_trainer **handle);
void gbt_trainer_free(gbt_trainer *handle);

/* Adds a round. With both arrays NULL it uses the objective. Otherwise each holds `count` floats,
 * [rows][outputs] for the training set: finite, the hessians not negative, and already multiplied
 * by any row weights. Rows of weight zero never train. The objective still gives the number of
 * outputs, the base score, the default metric and the step from margins to predictions. */
gbt_status gbt_trainer_boost(gbt_trainer *handle, const float *gradients, const float *hessians,
                             int64_t count);

/* Writes the [rows][outputs] margins of the validation set of that name, or with NULL of the
 * training set. Those are where the next gradients are due: they lack the trees that dropout leaves
 * out of the next round, and are 0 in rows of weight zero. */
gbt_status gbt_trainer_margins(gbt_trainer *handle, const char *set, float *result,
                               int64_t capacity);

/* Gives early stopping the caller's score of the latest round, or before the first, of model_in. A
 * round may go without one. */
gbt_status gbt_trainer_note_score(gbt_trainer *handle, double score);

/* Changes eta, lambda, alpha, gamma, min_child_weight, max_delta_step or num_round from the next
 * round on. Any other key is refused. */
gbt_status gbt_trainer_set(gbt_trainer *handle, const char *key, const char *value);

/* Whether gbt_train would stop here, for num_round, early stopping, the callback or a failure.
 * Short of a failure, the caller may go on all the same. */
bool gbt_trainer_is_done(const gbt_trainer *handle);

typedef struct gbt_trainer_facts {
    int64_t outputs;         /* margins for each row */
    int64_t rounds;          /* with model_in's */
    const gbt_score *scores; /* [score_count] of the latest round; valid until the next */
    int64_t score_count;
    bool has_best;
    int64_t best_iteration;
    double best_score;
} gbt_trainer_facts;

gbt_status gbt_trainer_describe(const gbt_trainer *handle, gbt_trainer_facts *facts);

/* A new model, as gbt_train would give it if it ended now. */
gbt_status gbt_trainer_model(const gbt_trainer *handle, gbt_model **booster);

/* ---- Cross-validation and evaluation ---- */

/* Like gbt_round_callback, with each score's mean over the folds and its standard deviation. */
typedef bool gbt_folds_callback(void *context, int64_t round, const gbt_score *means,
                                const double *deviations, int64_t count);

/* Only `data` is required. */
typedef struct gbt_folds {
    const gbt_params *params;
    const gbt_dataset *data;
    gbt_folds_callback *on_round;
    void *context;
} gbt_folds;

typedef struct gbt_folds_summary {
    int64_t rounds, ranks;
    bool has_best; /* early stopping was asked for, so the next three exist */
    int64_t best_iteration;
    double best_score, best_deviation;
    double bin_seconds, boost_seconds;
} gbt_folds_summary;

/* Trains `nfold` models side by side, each scored on the rows that it leaves out, as the set
 * "test". `seed` draws the folds, which keep queries whole and classes in proportion. Early
 * stopping follows the mean. The folds take the place of valid_fraction. `summary` may be NULL. */
gbt_status gbt_cross_validate(const gbt_folds *folds, gbt_folds_summary *summary);

typedef struct gbt_evaluation {
    int64_t count;
    struct {
        char metric[48];
        double value;
    } scores[32]; /* [count], in the order of eval_metric */
} gbt_evaluation;

/* Scores a labelled dataset with the rounds that prediction would use. `options` gives
 * eval_metric, the rounds and the devices. */
gbt_status gbt_evaluate(const gbt_model *booster, const gbt_params *options,
                        const gbt_dataset *dataset, gbt_evaluation *result);

/* ---- Prediction ---- */

/* The floats that a row gets, by the key `output`:
 *   value          [outputs], or the class for multi:softmax
 *   margin         [outputs]
 *   class          the likeliest class's code; for a binary objective, 0 or 1 for each output
 *   leaf           [trees]: the node where the row ends
 *   shap           [outputs][features + 1], the bias last
 *   interactions   [outputs][features + 1][features + 1]
 * The rounds from iteration_begin up to iteration_end count, and by default, all up to the best. */
gbt_status gbt_prediction_size(const gbt_model *booster, const gbt_params *options,
                               int64_t *floats_per_row);

/* Each writes that many floats for each row to `result`, which has room for `capacity`. `options`
 * also gives the devices.
 *
 * gbt_predict reads the caller's matrix in place. A dense one has exactly the model's features; a
 * sparse one may have any width. gbt_predict_from starts each row from its [outputs] base margins
 * in place of base_score, as the others do if a dataset has some. gbt_predict_part takes `rows` of
 * a dataset's rows from `first` on, to work through a large output in batches. */
gbt_status gbt_predict(const gbt_model *booster, const gbt_params *options,
                       const gbt_matrix *features, float *result, int64_t capacity);
gbt_status gbt_predict_from(const gbt_model *booster, const gbt_params *options,
                            const gbt_matrix *features, const float *base_margins, float *result,
                            int64_t capacity);
gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity);
gbt_status gbt_predict_part(const gbt_model *booster, const gbt_params *options,
                            const gbt_dataset *dataset, int64_t first, int64_t rows, float *result,
                            int64_t capacity);

/* A model with more features than this has compact SHAP values only. */
enum { GBT_MOST_SHAP_FEATURES = 1000000 };

/* Like gbt_predict_part with output=shap, but writes [rows][outputs][count + 1]: the values of the
 * `count` features that gbt_model_importance lists, and the bias. All others are zero. */
gbt_status gbt_predict_compact_shap(const gbt_model *booster, const gbt_params *options,
                                    const gbt_dataset *dataset, int64_t first, int64_t rows,
                                    float *result, int64_t capacity);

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
    int64_t outputs;                  /* margins for each row */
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

/* A new model of every `step`th round from `begin` up to `end`, which is left out; an `end` of 0 is
 * after the last. It has the same base score, and no best round. */
gbt_status gbt_model_slice(const gbt_model *booster, int64_t begin, int64_t end, int64_t step,
                           gbt_model **slice);

/* Over the splits on one feature, in all rounds. */
typedef struct gbt_importance {
    int64_t feature;
    double weight;      /* the number of splits */
    double gain, cover; /* their mean gain, and their mean sum of hessians */
    double total_gain, total_cover;
} gbt_importance;

/* Sets `count` to the number of features that some split tests, and lists them by ascending index.
 * With NULL `items` it only counts. */
gbt_status gbt_model_importance(const gbt_model *booster, gbt_importance *items, int64_t capacity,
                                int64_t *count);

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

/* Likewise as index:value pairs, with the [columns] indices given. Zeros are left out, but for a
 * row's last value. */
gbt_status gbt_output_write_pairs(gbt_output *output, const int64_t *indices, const float *values,
                                  int64_t rows, int64_t columns);

gbt_status gbt_output_commit(gbt_output *output);

/* Discards whatever wasn't committed. */
void gbt_output_free(gbt_output *output);

#ifdef __cplusplus
}
#endif

#endif
