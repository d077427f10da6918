/* A training run: what is asked for, and all that is prepared before its first round. */
#ifndef GBT_BOOST_TRAIN_RUN_H
#define GBT_BOOST_TRAIN_RUN_H

#include "boost/devices/devices.h"
#include "gbt/recovery.h"
#include "gbt/training.h"
#include "gpu/backend.h"
#include "loss/labels.h"

/* Keeps track of the best round. */

typedef struct best_round {
    bool higher_is_better;
    bool exists;
    int32_t round, latest; /* the best round, and the last that was noted */
    double score;
} best_round;

/* Notes the score of a round, and says whether it is the new best. Only a gain beyond min_delta
 * counts, so a tie keeps the earlier. */
static inline bool note_round(best_round *best, const params *settings, int32_t round,
                              double score) {
    double gain = best->higher_is_better ? score - best->score : best->score - score;
    best->latest = round;
    if (best->exists && !(gain > settings->min_delta))
        return false;
    *best = (best_round){best->higher_is_better, true, round, round, score};
    return true;
}

static inline bool patience_is_over(const best_round *best, const params *settings) {
    return best->exists && best->latest - best->round >= settings->early_stopping_rounds;
}

/* gpu_input.c: decides which passes over the training rows GPUs make: the sketch for the cuts, and
 * binning. */

/* A copy of a table's floats on the GPUs, which can serve binning too. Start from {0}. */
typedef struct gpu_input {
    const table *data;
    uploaded_rows copy;
} gpu_input;

/* cuts_build, with the plan's GPUs where that pays. Free `self` even after a failure. */
gbt_status gpu_input_cut(gpu_input *self, const rank_plan *plan, const table *data,
                         cut_request request, table_cuts *cuts);

/* Gives a job that has been fitted the floats of `data` to bin, if its backend can. */
void gpu_input_offer(const gpu_input *self, const rank_plan *plan, const table *data,
                     training_job *job);

void gpu_input_free(gpu_input *self);

/* Training: from tables and parameters to a model, on whichever devices the parameters name. */

typedef struct named_table {
    const char *name;
    const table *table;
} named_table;

/* May take `so_far`, leaving zeros. Clearing `proceed` ends training. */
typedef gbt_status model_callback(void *context, int32_t round, model *so_far, bool *proceed);

typedef struct train_request {
    const params *params;
    const table *data;
    const named_table *valid; /* [valid_count] */
    int32_t valid_count;
    const model *model_in; /* NULL, or the model to continue; it isn't changed */
    /* May be NULL. The sets are the validation sets, "valid" of valid_fraction, then "train". */
    gbt_round_callback *on_round;
    model_callback *on_model;        /* called by train() after every model_period rounds */
    int64_t model_period;            /* 0: never */
    gbt_line_callback *on_note;      /* may be NULL */
    gbt_share_callback *on_progress; /* of train_automatically; may be NULL */
    void *context;
    gbt_recovery *recovery; /* of train(); may be NULL */
    bool custom_metric; /* early stopping follows the caller's score, and needs no set or metric */
    bool custom_is_higher; /* and a higher one is better */
    bool custom_gradients; /* a round may come with the caller's gradients */
    bool any_thread;       /* rounds may be asked for from another thread than the first call */
    bool evaluate_only;    /* no tree will be grown, so no cuts are needed */
    bool prepares_only;    /* run_prepare checks a training, but finds no margins and no cuts */
    /* NULL, or for each feature the one that it is or is made of, whose constraints it follows. */
    const int32_t *origins;
    /* It resumes a checkpoint of format 1, and so must derive from the data what its writer did. */
    bool format_1;
    int32_t later_runs;   /* that will open on the same GPU while this one lives */
    int64_t shared_bytes; /* of host memory that the folds' common table holds */
    /* NULL, or how to bin tables that are selections of one that the workers have joined already.
     */
    const bin_layout *layout;
} train_request;

/* Checks everything that depends on more than one parameter or on the data: labels, metrics,
 * early stopping, and that the tables and the input model agree. The caller frees `result`,
 * whether or not this succeeds. */
gbt_status train(const train_request *request, model *result, gbt_training_summary *summary);

/* sets.c: the data sets of one training run: which rows train, and which are scored. */

typedef struct run_set {
    const char *name;
    const table *table;   /* joined */
    feature_rows own;     /* this worker's rows; without values unless trees are walked on them */
    row_buffer room;      /* theirs, if the table doesn't hold them */
    double weight;        /* of all rows */
    double query_weight;  /* of all queries, each of which weighs as much as one of its rows */
    const float *margins; /* [rows][outputs] to start from, or NULL for the base score */
    bool uses_queries;
    curve *curves;      /* [outputs] if an area is measured on this set, or NULL */
    time_place *times;  /* [rows] if Cox's likelihood is needed, or NULL */
    double *event_ends; /* [rows], with them */
} run_set;

typedef struct run_sets {
    run_set *items; /* the training rows, then the validation sets, then the held-out rows */
    int32_t count;
    table *given;         /* [1 + valid_count]: the request's tables, joined */
    table kept, held_out; /* parts of the first, where it isn't used whole */
    arena memory;
} run_sets;

/* Joins the request's tables with the other workers'. The caller frees `sets` even after a failure.
 */
gbt_status sets_join(const train_request *request, run_sets *sets);

/* Drops training rows of weight zero, holds out valid_fraction of the others (or of their queries),
 * and checks every set's labels and features against `start`, the model before the first new round.
 */
gbt_status sets_gather(const train_request *request, const model *start, run_sets *sets);

/* Has the set's queries indexed for `user`, an objective or a metric, which weighs them whole. */
gbt_status set_use_queries(run_set *set, const char *user);

/* Gives the set its `times`, unless it has them. */
gbt_status set_order_times(run_sets *sets, run_set *set);

void sets_free(run_sets *sets);

/* scoring.c: which metrics are measured on which sets after each round, and their measuring. */

/* What a metric is a mean over. */
typedef enum score_scope { OVER_ROWS, OVER_CURVES, OVER_QUERIES, OVER_EVENTS } score_scope;

typedef struct score_item {
    int32_t set;
    const metric *metric; /* like its name, it lasts only as long as the run */
    score_scope over;
    double divisor; /* the weight of the queries or events */
} score_item;

typedef struct score_plan {
    score_item *items; /* in the order of the log; owned by the sets' arena */
    int32_t count;
    int32_t watched; /* the item that early stopping follows; -1 if it follows none */
} score_plan;

/* Checks the metrics and early stopping, and gives the sets the curves and orders that they need.
 */
gbt_status plan_scores(const train_request *request, const model *start, run_sets *sets,
                       score_plan *plan);

/* run.c: a training run as it is prepared once, before its ranks start. */

/* What the ranks of a run share. They only read it. */
typedef struct training_run {
    const train_request *request;
    rank_plan plan;
    run_sets sets;
    score_plan scores;
    bin_layout layout; /* the request's, the binned table's, or else: */
    bin_layout own_layout;
    gpu_input input; /* until the ranks have their bins */
    objective_id objective;
    double penalty_scale; /* of unset penalties: 1, or less if the weights are small */
    int32_t outputs, first_round;
    float *base_margins;
    corner *corners; /* as in loss_job */
    label_scale scale;
    int64_t taken_bytes; /* memory_taken before its ranks open; 0 for a fold */
    model *result;
} training_run;

/* Fills the run, and its result up to the first new round, from its request. Free it even after a
 * failure. */
gbt_status run_prepare(training_run *run);
void run_free(training_run *run);

/* The request's settings as the trees follow them. It borrows their texts. */
params run_tree_settings(const training_run *run);

/* folds.c: deals a table's rows into folds, at random from the seed. Queries stay whole, and each
 * class is in about the same proportion in every fold. The labels must be checked. */

enum { NO_FOLD = UINT16_MAX }; /* of a row of weight zero */

/* Fills folds[rows] for cross-validation. */
gbt_status folds_deal(const table *data, const params *settings, uint16_t *folds);

/* Fills folds[rows] with 1 for valid_fraction of the rows, and with 0 for the others. Without a
 * `task` the classes play no part. */
gbt_status folds_hold_out(const table *data, const objective *task, const params *settings,
                          uint16_t *folds);

/* Selects the rows of `fold` as `held`, and the others as `kept`, but none of weight zero. Without
 * `folds` it only keeps. The caller frees both even after a failure. */
gbt_status fold_select(const table *data, const uint16_t *folds, int32_t fold, table *kept,
                       table *held);

/* agreement.c: checks that all workers were asked for the same training. */

/* Of all that bears on a model's margins; `self` may be NULL. */
uint64_t model_digest(const model *self);

/* Of the validation sets' names. */
uint64_t set_names_digest(const train_request *request);

/* Fails on all workers, naming one and what it has that differs: a key, the input model, the
 * validation sets' names or the cuts of binned data. */
gbt_status workers_agree(const train_request *request);

/* binned_input.c: the bins that a table is trained on, and when a table that has only bins can
 * stand in for the values that they were made from. Each check passes any other table. */

/* A training of `format_1` has cuts that ignore the weights. */
cut_request cut_request_for(const params *settings, bool format_1);

/* Of a table that so many ranks go through at once. */
int64_t window_limit_for(const params *settings, int32_t ranks);

/* table_bin, as the settings say. */
gbt_status bin_table(const table *joined, const params *settings, bool format_1, table *result);

/* Sets the run's layout to that of its table's bins, or else to a new one. */
gbt_status run_find_layout(training_run *run);

/* Whether the model's trees send its rows as they would the values. Rows of weight zero have no
 * say in the cuts, so with `every_row` there must be none. */
gbt_status check_bins_serve(const table *data, const model *self, bool every_row);

/* Whether any tree that is grown on `layout` will. `name` is the table's, as a validation set. */
gbt_status check_bins_validate(const table *data, const char *name, const bin_layout *layout);

#endif
