/* Writes and reads an objective's parameters, in the blocks where XGBoost keeps them. */
#include "model/json/parts.h"
#include "params/table.h"

static const char unset_pair_count[] = "4294967295";

/* As the table of parameters writes it, but for XGBoost's own forms. */
static void put_value(document *doc, const char *name, const loss_settings *loss) {
    const params given = {.loss = *loss, .max_delta_step = loss->max_delta_step};
    const param *key;
    (void)param_find(name, &key);
    const void *field = (const char *)&given + key->offset;
    const alpha_list *alphas = field;
    document *value = INNER_DOCUMENT;
    if (key->type == PARAM_ALPHAS)
        PUT_ARRAY(value, NULL, DOC_ANY, alphas->count, doc_float, alphas->values[i]);
    else if (field == &given.loss.lambdarank_num_pair_per_sample && !*(const int32_t *)field)
        buffer_add(value->out, unset_pair_count);
    else
        param_format(&given, key, value->out);
    doc_nested(doc, name, value);
}

void put_objective(document *doc, const model *self, bool old) {
    const objective *task = self->objective;
    doc_open_object(doc, "objective");
    doc_text(doc, "name", task->name);
    if (task->saved_in) {
        doc_open_object(doc, task->saved_in);
        if (task->labels == LABELS_CLASSES)
            doc_parameter(doc, "num_class", self->outputs);
        for (const objective_key *each = task->keys; each->name; each++)
            put_value(doc, each->name, &self->loss);
        if (self->loss.unsorted_quantiles)
            doc_parameter(doc, "gbt_unsorted", 1);
        doc_close_object(doc);
    }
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
        if (!*text || (strstr(each->name, "num_pair") && strcmp(text, unset_pair_count) == 0))
            continue;
        gbt_status status = params_set(parsed, each->name, text);
        if (status == GBT_ERROR_MEMORY)
            return status;
        if (status != GBT_OK)
            return UNSUPPORTED("%s", failure_message());
    }
    return GBT_OK;
}

gbt_status read_loss(const doc_value *source, int32_t release, model *result) {
    params parsed;
    params_init(&parsed);
    gbt_status status = read_settings(source, result->objective, &parsed);
    result->loss = parsed.loss;
    result->loss.max_delta_step = delta_step_for(&parsed, result->objective->id);
    result->loss.unsorted_quantiles =
        result->objective->link == LINK_SORTED && result->loss.quantile_alpha.count > 1 &&
        (release < RELEASE(3, 4, 0) ||
         field_find(field_find(source, result->objective->saved_in), "gbt_unsorted"));
    params_free(&parsed);
    return status;
}
