/* Writes and reads an objective's parameters, in the blocks where XGBoost keeps them. */
#include "base/number.h"
#include "model/json/parts.h"
#include "params/params.h"

static const char *const pair_methods[] = {[PAIRS_TOPK] = "topk", [PAIRS_MEAN] = "mean"};
static const char *const distributions[] = {
    [AFT_NORMAL] = "normal", [AFT_LOGISTIC] = "logistic", [AFT_EXTREME] = "extreme"};
static const char unset_pair_count[] = "4294967295";

static void put_value(document *doc, const objective_key *self, const loss_settings *loss) {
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
    doc_open_object(doc, task->saved_in);
    if (task->labels == LABELS_CLASSES)
        doc_parameter(doc, "num_class", self->outputs);
    for (const objective_key *each = task->keys; each->name; each++) {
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
    if (task->saved_in)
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
    for (const objective_key *each = task->keys; each->name; each++) {
        const char *text = field_text(field_find(source, task->saved_in), each->name);
        if (!*text || (each->type == SETTING_PAIR_COUNT && strcmp(text, unset_pair_count) == 0))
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
