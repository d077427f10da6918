/* Writes and reads an objective's parameters, in the blocks where XGBoost keeps them. */
#include <stddef.h>

#include "base/number.h"
#include "model/json/parts.h"
#include "params/params.h"

typedef enum setting_type {
    SETTING_NUMBER,
    SETTING_FLAG,
    SETTING_ALPHAS,
    SETTING_PAIR_COUNT,
    SETTING_PAIR_METHOD,
    SETTING_DISTRIBUTION
} setting_type;

typedef struct setting {
    const char *block, *name;
    setting_type type;
    size_t offset; /* in loss_settings */
} setting;

#define SETTING(block, name, type)                                                                 \
    { block, #name, type, offsetof(loss_settings, name) }

static const setting settings[] = {
    SETTING("reg_loss_param", scale_pos_weight, SETTING_NUMBER),
    SETTING("pseudo_huber_param", huber_slope, SETTING_NUMBER),
    SETTING("quantile_loss_param", quantile_alpha, SETTING_ALPHAS),
    SETTING("expectile_loss_param", expectile_alpha, SETTING_ALPHAS),
    SETTING("poisson_regression_param", max_delta_step, SETTING_NUMBER),
    SETTING("tweedie_regression_param", tweedie_variance_power, SETTING_NUMBER),
    SETTING("lambdarank_param", lambdarank_normalization, SETTING_FLAG),
    SETTING("lambdarank_param", lambdarank_num_pair_per_sample, SETTING_PAIR_COUNT),
    SETTING("lambdarank_param", lambdarank_pair_method, SETTING_PAIR_METHOD),
    SETTING("lambdarank_param", lambdarank_score_normalization, SETTING_FLAG),
    SETTING("lambdarank_param", ndcg_exp_gain, SETTING_FLAG),
    SETTING("aft_loss_param", aft_loss_distribution, SETTING_DISTRIBUTION),
    SETTING("aft_loss_param", aft_loss_distribution_scale, SETTING_NUMBER),
};

static const char *const pair_methods[] = {[PAIRS_TOPK] = "topk", [PAIRS_MEAN] = "mean"};
static const char *const distributions[] = {
    [AFT_NORMAL] = "normal", [AFT_LOGISTIC] = "logistic", [AFT_EXTREME] = "extreme"};
static const char unset_pair_count[] = "4294967295";

/* NULL for an objective that has none. */
static const char *block_of(const objective *task) {
    for (const setting *each = settings; each < settings + COUNT_OF(settings); each++)
        if (objective_uses(task, each->offset))
            return each->block;
    return task->labels == LABELS_CLASSES ? "softmax_multiclass_param" : NULL;
}

static void put_value(document *doc, const setting *self, const loss_settings *loss) {
    const void *place = (const char *)loss + self->offset;
    const alpha_list *alphas = place;
    char digits[NUMBER_TEXT_SIZE];
    switch (self->type) {
    case SETTING_NUMBER:
        (void)format_double(*(const double *)place, digits);
        buffer_add(doc->out, digits);
        break;
    case SETTING_FLAG:
        doc_integer(doc, *(const bool *)place);
        break;
    case SETTING_ALPHAS:
        PUT_ARRAY(doc, NULL, DOC_ANY, alphas->count, doc_float, alphas->values[i]);
        break;
    case SETTING_PAIR_COUNT:
        if (loss->lambdarank_num_pair_per_sample == 0)
            buffer_add(doc->out, unset_pair_count);
        else
            doc_integer(doc, loss->lambdarank_num_pair_per_sample);
        break;
    case SETTING_PAIR_METHOD:
        buffer_add(doc->out, pair_methods[loss->lambdarank_pair_method]);
        break;
    case SETTING_DISTRIBUTION:
        buffer_add(doc->out, distributions[loss->aft_loss_distribution]);
        break;
    }
}

static void put_block(document *doc, const model *self) {
    const objective *task = self->objective;
    doc_open_object(doc, block_of(task));
    if (task->labels == LABELS_CLASSES)
        doc_parameter(doc, "num_class", self->outputs);
    for (const setting *each = settings; each < settings + COUNT_OF(settings); each++) {
        if (!objective_uses(task, each->offset))
            continue;
        document *value = INNER_DOCUMENT;
        put_value(value, each, &self->loss);
        doc_nested(doc, each->name, value);
    }
    doc_close_object(doc);
}

void put_objective(document *doc, const model *self, bool old) {
    const objective *task = self->objective;
    doc_open_object(doc, "objective");
    doc_text(doc, "name", task->name);
    if (block_of(task))
        put_block(doc, self);
    if (old && (task->labels == LABELS_RELEVANCE || task->id == OBJECTIVE_SQUARED_LOG_ERROR)) {
        doc_open_object(doc,
                        task->labels == LABELS_RELEVANCE ? "lambda_rank_param" : "reg_loss_param");
        doc_close_object(doc);
    }
    doc_close_object(doc);
}

/* The table of parameters knows each one's form and range. */
static gbt_status read_settings(const doc_value *source, const objective *task, params *parsed) {
    for (const setting *each = settings; each < settings + COUNT_OF(settings); each++) {
        const char *text = field_text(field_find(source, each->block), each->name);
        if (!objective_uses(task, each->offset) || !*text ||
            (each->type == SETTING_PAIR_COUNT && strcmp(text, unset_pair_count) == 0))
            continue;
        gbt_status status = params_set(parsed, each->name, text);
        if (status == GBT_ERROR_MEMORY)
            return status;
        if (status != GBT_OK)
            return UNSUPPORTED("%s", failure_message());
    }
    return GBT_OK;
}

gbt_status read_loss(const doc_value *source, model *result) {
    params parsed;
    params_init(&parsed);
    gbt_status status = read_settings(source, result->objective, &parsed);
    result->loss = parsed.loss;
    result->loss.max_delta_step = delta_step_for(&parsed, result->objective->id);
    params_free(&parsed);
    return status;
}
