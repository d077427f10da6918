/* Finds a table's layout, and compares thresholds with a binned table's cuts. */
#include "boost/train/run.h"

#include <float.h>

#include "base/memory_limit.h"
#include "data/binned.h"

cut_request cut_request_for(const params *settings, bool format_1) {
    return (cut_request){.max_bin = settings->max_bin,
                         .threads = parallel_threads(settings->nthread),
                         .max_memory = memory_left(settings->max_memory),
                         .cluster = settings->cluster,
                         .ignores_weights = format_1};
}

int64_t window_limit_for(const params *settings, int32_t ranks) {
    enum { SHARE_OF_MEMORY = 8 };
    return divide_up(settings->max_memory, (int64_t)SHARE_OF_MEMORY * ranks);
}

gbt_status bin_table(const table *joined, const params *settings, bool format_1, table *result) {
    table limited = *joined;
    limited.window_limit = window_limit_for(settings, 1);
    return table_bin(&limited, cut_request_for(settings, format_1),
                     cpu_coder_for(settings->cpu_level), result);
}

gbt_status run_find_layout(training_run *run) {
    const params *settings = run->request->params;
    const table *data = run->sets.given;
    const table_bins *bins = table_bins_of(data);
    if (bins && bins->cuts.max_bin != settings->max_bin)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "the data was binned with max_bin=%d, and now it is %d; set max_bin=%d, or bin "
                    "the data again",
                    bins->cuts.max_bin, settings->max_bin, bins->cuts.max_bin);
    if (bins) {
        run->layout = bins->layout;
        return GBT_OK;
    }
    table_cuts cuts;
    const cut_request request = cut_request_for(settings, run->request->format_1);
    gbt_status status = gpu_input_cut(&run->input, &run->plan, data, request, &cuts);
    if (status == GBT_OK)
        status = bin_layout_build(&cuts, &run->own_layout);
    cuts_free(&cuts);
    run->layout = run->own_layout;
    return status;
}

/* The first edge is no cut: lower values share its bin. */
static bool has_cut(const bin_layout *layout, int32_t id, bool categorical, float threshold) {
    const int32_t index = bin_layout_find(layout, id);
    if (index < 0 || layout->features[index].categorical != categorical)
        return false;
    const binned_feature *feature = &layout->features[index];
    const float *edges = layout->edges + feature->first_bin;
    const int32_t bin = last_at_most_float(edges, feature->bins, threshold);
    return categorical || threshold == -FLT_MAX || (bin > 0 && edges[bin] == threshold);
}

gbt_status check_bins_serve(const table *data, const model *self, bool every_row) {
    const table_bins *bins = table_bins_of(data);
    if (!bins)
        return GBT_OK;
    if (every_row && table_has_weightless_rows(data))
        return FAIL(GBT_ERROR_DATA, "the bins of rows of weight zero can't be predicted from; use "
                                    "the data that was binned");
    for (const tree *own = self->trees; own && own < self->trees + self->tree_count; own++)
        for (const tree_node *node = own->nodes; node < own->nodes + own->node_count; node++) {
            if (!node->left ||
                has_cut(&bins->layout, node->feature, node->categorical, node->value))
                continue;
            return FAIL(GBT_ERROR_DATA,
                        "the model splits feature %d where the binned data has no cut, so the bins "
                        "can't tell which way a row goes; use the data that was binned",
                        node->feature);
        }
    return GBT_OK;
}

gbt_status check_bins_validate(const table *data, const char *name, const bin_layout *layout) {
    const table_bins *bins = table_bins_of(data);
    for (int32_t f = 0; bins && f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        for (int32_t b = 0; b < feature->bins; b++)
            if (!has_cut(&bins->layout, feature->id, feature->categorical,
                         b == 0 ? -FLT_MAX : layout->edges[feature->first_bin + b]))
                return FAIL(GBT_ERROR_DATA,
                            "the validation set \"%s\" is binned at other cuts than the training "
                            "set; use the data that was binned, or valid_fraction",
                            name);
    }
    return GBT_OK;
}
