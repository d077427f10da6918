/* The library's parameters, parsed and checked one by one. */
#ifndef GBT_PARAMS_PARAMS_H
#define GBT_PARAMS_PARAMS_H

#include "base/base.h"
#include "base/cpu_level.h"
#include "collective/launcher_use.h"
#include "data/schema.h"
#include "loss/metric.h"

enum { MAX_DEVICES = 64, MAX_PARAMS = 256 };

typedef struct device_list {
    bool cuda;
    bool all;      /* cuda:all */
    bool numbered; /* the ordinals were given */
    int32_t count; /* of ordinals; plain "cuda" is ordinal 0; 0 for cpu and cuda:all */
    int32_t ordinals[MAX_DEVICES]; /* no ordinal twice */
} device_list;

typedef struct metric_list {
    int32_t count;             /* 0: the objective's default */
    metric items[MAX_METRICS]; /* in the order given, none twice */
} metric_list;

typedef enum effort { EFFORT_FAST, EFFORT_NORMAL, EFFORT_BEST } effort;
typedef enum input_format { FORMAT_AUTO, FORMAT_CSV, FORMAT_LIBSVM } input_format;
typedef enum header_mode { HEADER_AUTO, HEADER_NO, HEADER_YES } header_mode;
typedef enum decimal_mark { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA } decimal_mark;
typedef enum output_kind {
    OUTPUT_VALUE,
    OUTPUT_MARGIN,
    OUTPUT_CLASS,
    OUTPUT_LEAF,
    OUTPUT_SHAP,
    OUTPUT_INTERACTIONS
} output_kind;
typedef enum histogram_sums { SUMS_AUTO, SUMS_ALLREDUCE, SUMS_SCATTER } histogram_sums;
typedef enum grow_policy { GROW_DEPTHWISE, GROW_LOSSGUIDE } grow_policy;
typedef enum sampling_method { SAMPLE_UNIFORM, SAMPLE_GRADIENT_BASED } sampling_method;
typedef enum booster_kind { BOOSTER_GBTREE, BOOSTER_DART } booster_kind;
typedef enum drop_sampling { DROP_UNIFORM, DROP_WEIGHTED } drop_sampling;
typedef enum drop_normalizing { NORMALIZE_TREE, NORMALIZE_FOREST } drop_normalizing;

/* What a value of tree_method or updater asks for. */
typedef enum old_method { METHOD_OURS, METHOD_OTHER, METHOD_GPU } old_method;

/* Text fields are owned, and NULL when unset. */
typedef struct params {
    /* Task */
    const objective *objective; /* NULL when unset: see params_objective */
    int32_t num_class;          /* 0: from the labels */
    int32_t num_round;
    effort effort;         /* counts only if it is set */
    alpha_list base_score; /* in any order; empty: estimated from the labels */
    int64_t seed;
    loss_settings loss; /* its max_delta_step is as given, and NaN when unset */

    /* Trees */
    double eta, gamma, lambda, alpha, min_child_weight;
    double max_delta_step; /* delta_step_for(the objective that is set) */
    int32_t max_depth;     /* 0: no limit */
    int32_t max_bin;       /* 2 to 65536 */
    int32_t max_cat_to_onehot, max_cat_threshold;
    grow_policy grow_policy;
    int32_t max_leaves; /* 0: no limit */
    int32_t
        num_leaves; /* changes nothing but the defaults of max_leaves, max_depth and grow_policy */
    int32_t min_data_in_leaf;
    int32_t num_parallel_tree;
    char *monotone_constraints, *interaction_constraints;

    /* Sampling */
    double subsample, colsample_bytree, colsample_bylevel, colsample_bynode; /* in (0, 1] */
    sampling_method sampling_method;
    booster_kind booster; /* changes nothing: rate_drop and one_drop ask for dropout */
    double rate_drop, skip_drop;
    bool one_drop;
    drop_sampling sample_type;
    drop_normalizing normalize_type;

    /* Validation */
    metric_list eval_metric;
    bool disable_default_eval_metric;
    bool eval_train;
    double valid_fraction;         /* in [0, 1); the held-out set is named "valid" */
    int32_t early_stopping_rounds; /* 0: off */
    char *early_stopping_set;      /* NULL: the last validation set */
    metric early_stopping_metric;  /* without a name: the last metric */
    double min_delta;
    bool save_best;
    int32_t nfold;

    /* Input */
    input_format format;
    header_mode header;
    decimal_mark decimal_mark;
    double missing; /* may be NaN, even if it is given */
    bool missing_given;
    char *label_column, *weight_column;         /* a name or an index */
    char *ignore_columns, *categorical_columns; /* the same, separated by commas */
    char *positive_label;
    char *encoding; /* NULL: UTF-8 */
    char *group_column, *base_margin_column, *label_lower_bound, *label_upper_bound;

    /* Prediction */
    output_kind output;
    int32_t iteration_begin, iteration_end; /* half open; an end of 0 is the best or last round */

    /* Execution: none of these changes a result */
    device_list device;
    int32_t nthread; /* 0 or less: all */
    int32_t workers; /* 1 to 1024 */
    cpu_level cpu_level;
    int32_t max_cached_hist_node; /* at least 1 */
    double timeout;               /* seconds */
    launcher_use launcher;
    char *nccl_path, *mpi_path;
    int64_t max_memory; /* bytes; 0: the cgroup's or the machine's */
    int32_t page_rows;  /* 0: pages only when memory is short */
    histogram_sums histogram_sums;
    char *checkpoint; /* a folder */
    double checkpoint_seconds;
    int32_t verbosity; /* for the caller's log: the library has none */

    /* XGBoost's old spellings. They stand for device, output and iteration_end. */
    old_method tree_method, updater;
    int32_t gpu_id, n_gpus, ntree_limit;
    bool pred_margin;

    bool given[MAX_PARAMS]; /* which keys were set, by their place in the table */
    /* No key sets this: the job's other processes, each of which holds a part of every table and
     * makes the same calls. Borrowed; NULL in a job of one. */
    struct communicator *cluster;
} params;

/* Where one rank runs. */
typedef struct placement {
    int threads;
    cpu_level cpu_level;
    int32_t ordinal; /* of its GPU */
    int32_t sharers; /* ranks that use the same memory, itself included */
    const char *nccl_path;
} placement;

/* Sets every parameter to its default. */
void params_init(params *self);
/* Frees the text fields, by restoring the defaults. */
void params_free(params *self);

/* Sets one parameter by its name or an alias; a NULL value restores its default. After a failure
 * `self` is unchanged. */
gbt_status params_set(params *self, const char *key, const char *value);

/* Whether the caller set the key of that name, even to its default. */
bool params_is_set(const params *self, const char *key);

/* Fills `copy`, for params_free whether or not this succeeds. */
gbt_status params_copy(const params *self, params *copy);

/* iteration_end, or what ntree_limit comes to for a model of `rounds` rounds. */
gbt_status params_iteration_end(const params *self, int32_t parallel_trees, int32_t rounds,
                                int32_t *end);

static inline const objective *params_objective(const params *self) {
    return self->objective ? self->objective : &objectives[OBJECTIVE_SQUARED_ERROR];
}

/* `known`, with the rule for missing values that the settings make of its own. Borrows from it. */
schema params_schema(const params *self, const schema *known);

/* max_delta_step as given, or else the objective's default. */
double delta_step_for(const params *self, objective_id id);

/* Replaces the settings of a model by those that were given. Where a model of that objective has
 * none of its own, the caller's defaults are taken. */
void params_merge_loss(const params *self, const objective *task, loss_settings *settings);

#endif
