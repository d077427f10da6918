/* Compares digests of the workers' requests. */
#include "boost/train/run.h"

#include "data/binned.h"
#include "params/table.h"

static uint64_t tree_digest(uint64_t digest, const tree *self) {
    for (const tree_node *node = self->nodes; node < self->nodes + self->node_count; node++) {
        const uint32_t fields[] = {(uint32_t)node->left, float_bits(node->value),
                                   node->left ? (uint32_t)node->feature : (uint32_t)self->output,
                                   node->left && node->missing_left};
        digest = digest_bytes(digest, fields, sizeof fields);
        if (node->categorical && node->category_count > 0)
            digest = digest_bytes(digest, self->categories + node->first_category,
                                  (size_t)node->category_count * sizeof(int32_t));
    }
    return digest;
}

uint64_t model_digest(const model *self) {
    if (!self)
        return 0;
    uint64_t digest = digest_bytes(0, self->objective->name, strlen(self->objective->name));
    digest = digest_bytes(digest, self->base_scores, (size_t)self->outputs * sizeof(float));
    for (int64_t t = 0; t < self->tree_count; t++)
        digest = tree_digest(digest, &self->trees[t]);
    return digest;
}

uint64_t set_names_digest(const train_request *request) {
    uint64_t digest = 0;
    for (int32_t v = 0; v < request->valid_count; v++)
        digest = digest_bytes(digest, request->valid[v].name, strlen(request->valid[v].name) + 1);
    return digest;
}

/* Of all that decides a binned table's layout; 0 for a table of floats, or none. */
static uint64_t cuts_digest(const table *data) {
    const table_bins *bins = data ? table_bins_of(data) : NULL;
    if (!bins)
        return 0;
    const table_cuts *cuts = &bins->cuts;
    uint64_t digest = digest_bytes(0, &cuts->rows, sizeof cuts->rows);
    for (int32_t f = 0; f < cuts->count; f++) {
        const feature_cuts *feature = &cuts->features[f];
        const int64_t fields[] = {feature->id, feature->present};
        digest = digest_bytes(digest, fields, sizeof fields);
        digest = digest_bytes(digest, feature->edges, (size_t)feature->bins * sizeof(float));
    }
    return digest;
}

/* The digests of a request: these, and then one for each key. */
enum { OF_MODEL, OF_SETS, OF_CALL, OF_CUTS, OF_KEYS };

static gbt_status refuse(int32_t worker, int64_t place) {
    static const char *const subjects[OF_CUTS] = {"model_in", "the validation sets' names",
                                                  "the kind of call"};
    if (place == OF_CUTS)
        return FAIL(GBT_ERROR_DATA,
                    "worker %d's data is binned otherwise than worker 0's; attach the communicator "
                    "before you bin the rows, or before you read one cache of all of them",
                    worker);
    return FAIL(GBT_ERROR_ARGUMENT,
                "worker %d differs from worker 0 in %s; give all workers the same parameters",
                worker, place < OF_CUTS ? subjects[place] : param_table[place - OF_KEYS].name);
}

static void digest_request(const train_request *request, uint64_t *digests) {
    const params *settings = request->params;
    digests[OF_MODEL] = model_digest(request->model_in);
    digests[OF_SETS] = set_names_digest(request);
    const bool call[] = {request->custom_metric, request->custom_is_higher,
                         request->custom_gradients, request->evaluate_only,
                         settings->checkpoint != NULL};
    digests[OF_CALL] = digest_bytes(0, call, sizeof call);
    digests[OF_CUTS] = cuts_digest(request->data);
    for (int32_t k = 0; k < param_count; k++)
        if (param_shapes_training(&param_table[k]))
            digests[OF_KEYS + k] = param_digest(settings, &param_table[k]);
    /* Unset, these follow the weights. */
    for (int32_t k = 0; k < param_count; k++)
        if (param_table[k].offset == offsetof(params, lambda) ||
            param_table[k].offset == offsetof(params, min_child_weight))
            digests[OF_KEYS + k] += settings->given[k];
}

gbt_status workers_agree(const train_request *request) {
    communicator *cluster = request->params->cluster;
    if (worker_count(cluster) == 1)
        return GBT_OK;
    uint64_t digests[OF_KEYS + MAX_PARAMS] = {0};
    disagreement found;
    digest_request(request, digests);
    TRY(comm_compare(cluster, digests, OF_KEYS + param_count, sizeof *digests, &found, NULL,
                     "comparing parameters"));
    return found.rank == 0 ? GBT_OK : refuse(found.rank, found.item);
}
