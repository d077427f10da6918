/* Training, cross-validation and evaluation. */
#ifndef GBT_TRAINING_H
#define GBT_TRAINING_H

#include "gbt/machine.h"
#include "gbt/types.h"

GBT_BEGIN_C

typedef struct gbt_validation {
    const char *name;
    const gbt_dataset *data;
} gbt_validation;

typedef struct gbt_score {
    const char *set, *metric;
    double value;
} gbt_score;

typedef struct gbt_point {
    /* The score, and its standard deviation over the folds, which is 0 without cross-validation. */
    double value, deviation;
} gbt_point;

/* The scores of every round. Initialise it to {0}. After that, read its fields but don't set
 * them. */
typedef struct gbt_history {
    char **sets, **metrics; /* [curves], in the order of a round's scores */
    int64_t curves;
    gbt_point *points; /* [rounds][curves] */
    int64_t first_round, rounds, capacity;
    bool has_deviations;
    bool has_best;          /* early stopping chose a round, which may be one of model_in's */
    int64_t best_iteration; /* the best round; without has_best, the last one */
    double best_score;      /* valid only with has_best */
} gbt_history;

/* For a training loop of your own: adds the next round. It must have the same sets and metrics as
 * the earlier rounds. `deviations` may be NULL. A failure changes nothing. */
gbt_status gbt_history_add(gbt_history *history, int64_t round, const gbt_score *scores,
                           const double *deviations, int64_t count);

/* Returns the [curves] scores of a round, or NULL if the history has none for that round. The
 * pointer is valid until another round is added. */
const gbt_point *gbt_history_at(const gbt_history *history, int64_t round);

/* Frees what it holds, and leaves it empty. */
void gbt_history_free(gbt_history *history);

/* Runs after each round, on the thread that called gbt_train. `round` starts at 0, or after the
 * rounds of model_in. `scores` has all metrics of the first set, then those of the second, and so
 * on, and is valid only during the call. Returning false ends training on every worker, and
 * gbt_train then succeeds with the model so far. */
typedef bool gbt_round_callback(void *context, int64_t round, const gbt_score *scores,
                                int64_t count);

/* Gets the model that gbt_train would give if it ended after `round`. `so_far` is valid only during
 * the call. It runs after on_round, and it too ends training by returning false. */
typedef bool gbt_model_callback(void *context, int64_t round, const gbt_model *so_far);

/* Runs often while gbt chooses the rounds, with an estimate of the share of the work that is done.
 * Returning false ends training on every worker, with the best model so far. */
typedef bool gbt_share_callback(void *context, double done);

/* Only `data` is required. */
typedef struct gbt_training {
    const gbt_params *params;
    const gbt_dataset *data;
    const gbt_validation *valid; /* [valid_count] */
    int64_t valid_count;
    const gbt_model *model_in; /* the result is a copy of this, with more rounds */
    gbt_round_callback *on_round;
    void *context;                /* of every callback */
    gbt_model_callback *on_model; /* gbt_train calls it after every model_period rounds */
    int64_t model_period;         /* 0: never */
    /* Gets lines for a log: that a checkpoint is resumed, what `effort` chose, or why no tree
     * could split. */
    gbt_line_callback *on_note;
    /* gbt_train empties it, and adds each round before on_round. Free it even after a failure. */
    gbt_history *history;
    /* For gbt_train: keeps the finished rounds whatever ends it. See gbt/recovery.h. */
    struct gbt_recovery *recovery;
    /* For gbt_train with the parameter `effort`. on_round then runs only once, at the end, and only
     * if there are scores. */
    gbt_share_callback *on_progress;
} gbt_training;

typedef struct gbt_training_summary {
    /* The rounds that were added to those of model_in, including any that early stopping
     * dropped. */
    int64_t rounds;
    int64_t ranks;                     /* of all workers together, as are the rows below */
    int64_t train_rows, held_out_rows; /* as valid_fraction divided them */
    double bin_seconds, boost_seconds;
    int64_t resumed_rounds;                     /* those of `rounds` that came from a checkpoint */
    int64_t collective_calls, collective_bytes; /* of this worker's first rank, while boosting */
    double collective_seconds;                  /* that it spent in them */
} gbt_training_summary;

/* Trains a model. The same data and parameters give the same model on any devices. With the
 * parameter `checkpoint`, it saves its state every checkpoint_seconds and when it ends. If you make
 * the same call again, it first calls on_round for each saved round, and then resumes from that
 * state. `summary` may be NULL. */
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
 * Only one thread at a time may use a trainer. Any amount of time may pass between calls. A call
 * that is refused for its arguments changes nothing. After a failure within a round, such as a
 * GPU's, gbt_trainer_model still gives the model of the earlier rounds.
 *
 * With a gbt_comm, margins and gradients are those of the worker's own rows, and all calls are
 * collective except gbt_trainer_is_done, gbt_trainer_describe and gbt_trainer_model. All workers
 * must pass the same values to gbt_trainer_note_score and gbt_trainer_set. After any failure on one
 * worker, even a refused argument, the trainer can't go on training on any of them. */

/* What early stopping follows: eval_metric, or the score that the caller passes to
 * gbt_trainer_note_score. For the caller's score, choose GBT_WATCH_LOWER if lower is better, and
 * GBT_WATCH_HIGHER if higher is. */
typedef enum gbt_watch { GBT_WATCH_EVAL_METRIC, GBT_WATCH_LOWER, GBT_WATCH_HIGHER } gbt_watch;

/* Checks the parameters and bins the data, as gbt_train does. The datasets and `context` must
 * outlive the trainer; everything else is copied. on_round is called from within gbt_trainer_boost.
 * The parameter `checkpoint` is refused. */
gbt_status gbt_trainer_create(const gbt_training *training, gbt_watch watch, gbt_trainer **handle);
void gbt_trainer_free(gbt_trainer *handle);

/* Adds a round. With both arrays NULL it uses the objective's gradients. Otherwise each holds
 * `count` floats, [rows][outputs] for the training set. They must be finite and already multiplied
 * by any row weights, and no hessian may be negative. Rows of weight zero are never trained on. The
 * objective still decides the number of outputs, the base score, the default metric, and how
 * margins become predictions. */
gbt_status gbt_trainer_boost(gbt_trainer *handle, const float *gradients, const float *hessians,
                             int64_t count);

/* Writes the [rows][outputs] margins of the validation set named `set`, or with NULL, of the
 * training set. Compute the next round's gradients from the training margins. Those don't include
 * the trees that dropout leaves out of the next round, and are 0 in rows of weight zero. */
gbt_status gbt_trainer_margins(gbt_trainer *handle, const char *set, float *result,
                               int64_t capacity);

/* Gives early stopping the caller's score for the latest round. If you call it before adding any
 * round, the score is that of model_in. You needn't give a score for every round. */
gbt_status gbt_trainer_note_score(gbt_trainer *handle, double score);

/* Changes eta, lambda, alpha, gamma, min_child_weight, max_delta_step or num_round from the next
 * round on. Any other key is refused. */
gbt_status gbt_trainer_set(gbt_trainer *handle, const char *key, const char *value);

/* Whether gbt_train would stop here: because num_round is reached, because of early stopping,
 * because on_round returned false, or after a failure. Except after a failure, the caller may still
 * add more rounds. */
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
    gbt_history *history;       /* as in gbt_training */
    gbt_line_callback *on_note; /* likewise */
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
 * stopping follows the mean. The folds take the place of valid_fraction, and `checkpoint` is
 * refused. `summary` may be NULL. */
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

GBT_END_C

#endif
