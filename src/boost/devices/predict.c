/* Checks what a prediction asks for. */
#include "boost/devices/devices.h"

static gbt_status choose_trees(const model *self, const params *settings, wanted_output *result) {
    int32_t begin = settings->iteration_begin, end;
    TRY(params_iteration_end(settings, self->parallel_trees, model_rounds(self), &end));
    if (end > model_rounds(self))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "iteration_end=%d is beyond the model's %d rounds; lower it, or leave it out",
                    end, model_rounds(self));
    end = end ? end : model_served_rounds(self);
    if (begin > 0 && begin >= end)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "iteration_begin=%d leaves no round before the end, %d; rounds count from 0, "
                    "and iteration_end is the first that is left out",
                    begin, end);
    result->first_tree = begin * model_round_trees(self);
    result->trees = (end - begin) * model_round_trees(self);
    return GBT_OK;
}

static gbt_status set_floats(wanted_output *result, int64_t groups, int64_t each) {
    if (groups > 0 && each > MOST_ROW_FLOATS / groups)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "this output has %.0f values for each row, and the limit is %d; choose a "
                    "smaller output, or a model with fewer features",
                    (double)groups * (double)each, MOST_ROW_FLOATS);
    result->floats = groups * each;
    return GBT_OK;
}

static gbt_status size_classes(const model *self, wanted_output *result) {
    if (has_classes(self->objective->id))
        return set_floats(result, 1, 1);
    if (self->objective->labels == LABELS_BINARY)
        return set_floats(result, self->outputs, 1);
    return FAIL(GBT_ERROR_ARGUMENT,
                "output=class needs a classifier, and this model's objective is %s; use "
                "output=value",
                self->objective->name);
}

static gbt_status size_leaves(const model *self, wanted_output *result) {
    enum { MOST_EXACT_FLOAT = 1 << 24 };
    for (int64_t t = result->first_tree; t < result->first_tree + result->trees; t++)
        if (self->trees[t].node_count > MOST_EXACT_FLOAT)
            return FAIL(GBT_ERROR_ARGUMENT,
                        "output=leaf gives floats, which can't number the %d nodes of tree %lld",
                        self->trees[t].node_count, (long long)t);
    return set_floats(result, result->trees, 1);
}

gbt_status check_model_task(const model *self, const params *settings) {
    if (settings->objective && settings->objective != self->objective)
        return FAIL(GBT_ERROR_ARGUMENT, "objective=%s, but the model has %s; leave it out",
                    settings->objective->name, self->objective->name);
    if (settings->num_class > 1 && settings->num_class != self->outputs)
        return FAIL(GBT_ERROR_ARGUMENT, "num_class=%d, but the model has %d outputs; leave it out",
                    settings->num_class, self->outputs);
    const alpha_list *own = objective_alphas(self->objective, &self->loss);
    const alpha_list *given = objective_alphas(self->objective, &settings->loss);
    if (own && given && given->count > 0 &&
        (own->count != given->count ||
         memcmp(own->values, given->values, (size_t)own->count * sizeof(float)) != 0))
        return FAIL(GBT_ERROR_ARGUMENT, "%s_alpha differs from the model's; leave it out",
                    self->objective->default_metric);
    return GBT_OK;
}

static gbt_status read_wanted(const model *self, const params *settings, wanted_output *result) {
    *result = (wanted_output){.output = settings->output};
    TRY(check_model_task(self, settings));
    TRY(choose_trees(self, settings, result));
    int64_t columns = (int64_t)self->schema.features + 1;
    switch (settings->output) {
    case OUTPUT_VALUE:
        return set_floats(result, objective_values(self->objective->id, self->outputs), 1);
    case OUTPUT_CLASS:
        return size_classes(self, result);
    case OUTPUT_LEAF:
        return size_leaves(self, result);
    case OUTPUT_SHAP:
        if (self->schema.features > MOST_SHAP_FEATURES)
            return FAIL(GBT_ERROR_ARGUMENT,
                        "a model of %d features, more than %d, gives SHAP values only for the "
                        "features that it uses; ask for the compact form",
                        self->schema.features, MOST_SHAP_FEATURES);
        return set_floats(result, self->outputs, columns);
    case OUTPUT_INTERACTIONS:
        return set_floats(result, self->outputs, columns * columns);
    default:
        return set_floats(result, self->outputs, 1);
    }
}

gbt_status prediction_width(const model *self, const params *settings, int64_t *floats) {
    wanted_output asked;
    TRY(read_wanted(self, settings, &asked));
    *floats = asked.floats;
    return GBT_OK;
}

gbt_status predict(const predict_request *request) {
    const model *self = request->model;
    wanted_output asked = {.output = OUTPUT_SHAP};
    if (request->compact) {
        TRY(choose_trees(self, request->settings, &asked));
        TRY(set_floats(&asked, self->outputs, (int64_t)request->compact->count + 1));
    } else {
        TRY(read_wanted(self, request->settings, &asked));
    }
    return serve(request, asked);
}

gbt_status predict_all_rounds_from(const model *self, const params *settings, feature_rows rows,
                                   const float *base_margins, float *margins) {
    const predict_request request = {.model = self,
                                     .settings = settings,
                                     .rows = rows,
                                     .base_margins = base_margins,
                                     .result = margins};
    return serve(&request, (wanted_output){.output = OUTPUT_MARGIN,
                                           .trees = self->tree_count,
                                           .floats = self->outputs});
}
