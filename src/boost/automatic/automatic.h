/* Training with `effort`: gbt chooses the rounds, the step, the sampling and the handling of
 * categories. A few members with unlike trees are each tried on folds, which gives their rounds and
 * their weights in a blend. Then they are trained on all rows, and joined into one ordinary model.
 */
#ifndef GBT_BOOST_AUTOMATIC_AUTOMATIC_H
#define GBT_BOOST_AUTOMATIC_AUTOMATIC_H

#include "boost/checkpoint/checkpoint.h"
#include "data/binned.h"

/* recipe.c: the members of each effort, and what they come to on a table of some size. */

enum { MOST_MEMBERS = 8, MOST_FOLDS = 8, MOST_FITS = MOST_MEMBERS * MOST_FOLDS };

typedef struct member {
    double eta; /* on 10,000 rows */
    int32_t max_depth;
    double subsample, colsample_bynode;
    int32_t max_bin;
    int32_t most_categories; /* a column with more is replaced by its statistics */
} member;

typedef struct recipe {
    member members[MOST_MEMBERS];
    int32_t member_count;
    int32_t folds;       /* of small data */
    int64_t scored_rows; /* beyond so many, no more folds are tried */
    int32_t refits;      /* of each member on all rows; with none, the folds' models are kept */
    int32_t most_rounds;
    double tolerance; /* the share of a loss that a member must go on gaining */
} recipe;

const recipe *recipe_for(const params *settings);

/* The user's settings, with the member's in place of those that aren't set. Borrows their texts. */
params member_settings(const member *self, const params *given, const model *start, int64_t rows);

/* statistics.c: features that stand in for columns with many categories: each category's mean
 * labels, and its count. A training row gets those of the rows outside its own part of the training
 * rows, so that its own label never shows. Other rows get those of all training rows. */

enum { STATISTIC_PARTS = 8 };

typedef struct column_statistics {
    int32_t feature;    /* the column's own, which trees are no longer to split */
    int32_t categories; /* above its highest code; this level stands for a missing value */
    float *values;      /* [STATISTIC_PARTS + 1][categories + 1][width]; 0 if nothing is known */
    /* [width][categories]: the score_entry of each category's value over all training rows, from
     * the highest value down. */
    uint64_t *order;
} column_statistics;

/* Start from {0}, and don't move it. */
typedef struct statistics {
    column_statistics *columns; /* [count] */
    int32_t count;
    int32_t width;    /* of a column's statistics: one for each target, and then the count */
    schema schema;    /* the table's features, and then the columns' statistics; borrowed */
    int32_t *origins; /* [schema.features]: the feature that each is, or is made of */
    int32_t first;    /* the first feature that is a statistic */
    uint8_t *parts;   /* [own rows]: of the training rows; STATISTIC_PARTS for the others */
    arena memory;
} statistics;

typedef struct statistics_request {
    const table *data;        /* joined */
    const bin_layout *layout; /* of its features */
    const objective *task;
    const uint16_t *folds; /* NULL, or [rows] */
    int32_t held;          /* the fold that isn't trained on */
    const member *rules;
    const params *settings;
} statistics_request;

/* Collective. The caller frees `self` even after a failure. */
gbt_status statistics_build(statistics *self, const statistics_request *request);
void statistics_free(statistics *self);

/* Gives `shown` the statistics as features; it borrows from all. `trained` says that `rows` is the
 * table that they were made from. */
gbt_status statistics_show(statistics *self, const table *rows, bool trained, table *shown);

static inline const column_statistics *column_behind(const statistics *self, int32_t feature) {
    return feature < self->first ? NULL : &self->columns[(feature - self->first) / self->width];
}

/* category_splits.c: a split on a statistic is a split on a set of its column's categories. */

/* How many categories the split would list, at most. */
int32_t categories_listed(const statistics *self, const tree_node *node);

/* Gives a tree that splits the table's own features alone, and sends new rows the same way. Its
 * leaves are multiplied by `scale`. The caller frees `result` even after a failure. */
gbt_status tree_without_statistics(const statistics *self, const tree *grown, float scale,
                                   tree *result);

/* job.c: what all steps share. Its tables are joined, and borrow from it. */

/* Start from {0}, and don't move it. */
typedef struct automatic_job {
    const train_request *request;
    const recipe *recipe;
    params settings; /* the request's, with its objective settled */
    model start;     /* the model before the first new round */

    /* The sets as the user gave them, and the scores that they asked for. */
    training_run whole;
    train_request whole_request;
    params checked;

    /* The rows to train on, with the margins of model_in as their base margins. */
    table rows;
    const table_bins *bins;
    table binned, undivided, kept; /* that `rows` may be made of */
    table held_out;                /* by valid_fraction */

    /* What chooses the rounds: a set of the user's, or else the first `tried_folds` folds. A set
     * counts as one fold, and with none nothing is tried. */
    metric watched;
    const char *watched_name;
    table watched_set;
    uint16_t *folds; /* [rows.rows], or NULL */
    int32_t fold_count, tried_folds;

    int64_t shared_bytes; /* that all this holds */
    double done;          /* the share of all work that the earlier steps were */
    bool interrupted;
    arena memory;
} automatic_job;

/* Collective, as is automatic_report. The caller frees `self` even after a failure. */
gbt_status automatic_open(automatic_job *self, const train_request *request);
void automatic_free(automatic_job *self);

/* Tells the caller how far a step has got that is `share` of all work, and lets it interrupt. */
gbt_status automatic_report(automatic_job *self, double share, double progress);

/* fit.c: one training of a member, on all rows or on those outside a fold. */

enum { NONE_HELD = -1 };

/* Set the first group of fields, leave the rest zero, and don't move it. */
typedef struct fit {
    automatic_job *job;
    int32_t member;
    int32_t number; /* is unique in the job, and decides its seed */
    int32_t held;   /* a fold, or NONE_HELD */
    int32_t most_rounds;
    const model *earlier; /* NULL, or the `trees` of a fit of the same member, to go on from */

    int32_t goal, rounds; /* that fits_advance is to reach, and that it has */
    double *scores;       /* [rounds] of `scored` */
    model trees;          /* once it is closed; they split the features of `statistics` */
    statistics statistics;
    table scored; /* the fold or the watched set, with those features; or no rows */
    gbt_training_summary summary;

    params settings;
    table shown, kept, held_rows; /* all rows with the statistics, and its two parts */
    table_cuts cuts;
    bin_layout layout;
    named_table test;
    train_request request;
    trainer trainer;
    bool open;
    int64_t listed, most_listed; /* categories of large columns, in the splits so far */
    bool spent;                  /* so many that their statistics are no longer split on */
    int64_t score_capacity;
    gbt_status noted; /* of keeping the latest score */
} fit;

/* Fits that advance together, and share the threads or the GPUs. */
typedef struct fit_group {
    fit *fits[MOST_FITS];
    int32_t count, lanes;
} fit_group;

/* These three are collective. The caller frees the fits even after a failure. */
gbt_status fits_open(fit_group *self);
gbt_status fits_advance(fit_group *self);
gbt_status fits_close(fit_group *self);
void fit_free(fit *self);

/* search.c: finds a member's rounds. */

/* Collective. Leaves the fits closed, with the trees of those rounds. `margins` are zeros for the
 * scored rows, and get what the trees add. `share` is as in automatic_report. */
gbt_status search_member(fit_group *folds, double share, float *margins);

/* margins.c: the margins that trees give, and their scores. */

/* Collective: adds those of all rows, as every worker then has them, to [rows][outputs]. */
gbt_status add_margins(const automatic_job *job, const model *trees, const table *rows,
                       float *margins);

/* [rows][outputs] that training starts from, in `memory`; NULL if that ran out. */
float *first_margins(const automatic_job *job, const table *rows, arena *memory);

/* On this worker alone. */
gbt_status score_margins(const automatic_job *job, const table *rows, const float *margins,
                         const metric *asked, double *score);

/* blend.c: the members' weights, and the one model that they make. */

typedef struct blend {
    int32_t count;
    const float *margins[MOST_MEMBERS]; /* [rows][outputs] that each adds to the scored rows */
    double weights[MOST_MEMBERS];
    double score, constant_score; /* of the watched metric: with the blend, and without any trees */
} blend;

gbt_status blend_fit(blend *self, const automatic_job *job, const table *scored);

/* Adds the fits' trees to `result`, and empties them. The fits of a member share its weight. */
gbt_status blend_join(const blend *self, const fit_group *parts, model *result);

/* account.c: what was chosen, and how well it does. */

/* Gives the log a few lines, and `result` its attributes. */
gbt_status describe_choices(const automatic_job *job, const blend *weights, const fit_group *parts,
                            model *result);

/* Collective: calls on_round once, with the scores that the user asked for. */
gbt_status score_sets(const automatic_job *job, const model *result);

/* automatic.c */

/* Whether train() leaves the rounds to train_automatically. */
static inline bool is_automatic(const params *settings) {
    return params_is_set(settings, "effort");
}

/* As train(). */
gbt_status train_automatically(const train_request *request, model *result,
                               gbt_training_summary *summary);

#endif
