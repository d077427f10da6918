/* Where ranks run, and predictions on them. */
#ifndef GBT_BOOST_DEVICES_DEVICES_H
#define GBT_BOOST_DEVICES_DEVICES_H

#include "tree/backend.h"

/* What this machine offers, and whether the requested devices can be had. */

/* Appends a line each on the CPU level, the driver, every GPU, NCCL and MPI; something that is
 * missing gets a line that says why. `gpus` receives the number of usable GPUs. */
gbt_status machine_describe(const params *settings, string_list *lines, int32_t *gpus);

/* The number of ranks that `device` and `workers` ask for, or the reason why they can't be had.
 * Cheap enough to call before reading any data. */
gbt_status machine_count_ranks(const params *settings, int32_t *ranks);

/* predict.c: prediction and explanation, on whichever devices the parameters name.
 *
 * `settings->output` chooses what a row gets, from the rounds `iteration_begin` to `iteration_end`:
 *   value          [outputs], or one for multi:softmax
 *   margin         [outputs]
 *   class          one class code; for binary objectives, a 0 or a 1 for each output
 *   leaf           [trees of those rounds]: the index of the node where the row ends
 *   shap           [outputs][features + 1], the bias last
 *   interactions   [outputs][features + 1][features + 1]
 * The rows may hold infinities. `base_margins` is NULL, or [rows.count][outputs] margins that
 * replace the model's base score. Any number of threads may use one model at once. */

enum {
    MOST_SHAP_FEATURES = 1000000, /* a wider model has compact SHAP values only */
    MOST_ROW_FLOATS = 1 << 28,
};

/* The floats that each row gets. Refuses rounds that the model lacks, classes of a model that has
 * none, and sizes past the limits above; so do the functions that predict. */
gbt_status prediction_width(const model *self, const params *settings, int64_t *floats);

/* A model's trees as prediction walks them. */
typedef struct model_layout model_layout;
void model_layout_free(model_layout *self);

typedef struct predict_request {
    const model *model;
    _Atomic(model_layout *) *layout; /* where the first call leaves it for later ones; or NULL */
    const params *settings;
    /* If not NULL, asks for SHAP values whatever `settings->output` is, as [outputs][count + 1].
     * It is what trees_used_features gives for all of the model's trees, and its ids name the
     * columns. Every other feature's value is zero. */
    const feature_index *compact;

    /* Gives the count and the width; and the values too, unless they are those of `data` from its
     * row `first` on, or `cells` is on a GPU. */
    feature_rows rows;
    const table *data;
    int64_t first;
    strided cells;
    const float *base_margins;

    float *result; /* [rows.count][prediction_width] */
    residence result_place;
} predict_request;

gbt_status predict(const predict_request *request);

/* The margins after every round, whatever the best round and the settings' output and rounds are:
 * where more training starts from. */
gbt_status predict_all_rounds_from(const model *self, const params *settings, feature_rows rows,
                                   const float *base_margins, float *margins);

/* Refuses an objective, a class count or alphas that are set and contradict the model. */
gbt_status check_model_task(const model *self, const params *settings);

/* ranks.c: turns `device`, `workers` and `nthread` into ranks. */

typedef struct rank_plan {
    const params *settings;
    const backend_ops *ops;
    int32_t ranks;     /* this worker's */
    int32_t gpus;      /* in use; 0 on the CPU */
    int32_t first_gpu; /* what plain `cuda` stands for */
} rank_plan;

/* Fails, saying why, if a device or the CPU level can't be had. */
gbt_status plan_ranks(const params *settings, rank_plan *plan);

/* What rank_threads_start needs to join these ranks with those of `settings->cluster`. */
worker_plan plan_worker(const rank_plan *plan);

/* `rank` is the local one. */
placement place_rank(const rank_plan *plan, int32_t rank);

/* How many of `runs` trainings can advance at once, each in a lane that has a GPU or some threads
 * to itself, so that they never have to talk to each other. Only `small` ones share the CPU so. */
int32_t count_lanes(const rank_plan *plan, int32_t runs, bool small);

/* Confines the settings of the run with that index to its lane. */
void place_in_lane(const rank_plan *plan, int32_t lanes, int32_t index, params *settings);

/* The row of a joined table at which a local rank's shard starts. The shards are even, but for
 * being cut where a query ends. */
int64_t shard_start(const table *data, int32_t ranks, int32_t rank);

/* serve.c: carries out a prediction that has been checked. */

/* What each row gets, and from which trees. */
typedef struct wanted_output {
    output_kind output;
    int64_t first_tree, trees;
    int64_t floats;
} wanted_output;

gbt_status serve(const predict_request *request, wanted_output asked);

#endif
