/* Sets, copies and digests the fields of `params`, through the table. */
#include <math.h>

#include "data/missing.h"
#include "params/table.h"

_Static_assert(sizeof(cpu_level) == sizeof(int32_t), "choices are stored as int32");

static bool is_loss_key(const param *key) {
    return key->offset - offsetof(params, loss) < sizeof(loss_settings);
}

/* A NULL text restores the default. */
static gbt_status assign(params *self, const param *key, const char *text) {
    param_value value;
    memset(&value, 0, sizeof value);
    const bool given = text != NULL;
    text = text ? text : key->start;
    if (text)
        TRY(param_parse(key, text, &value));
    else if (key->type == PARAM_REAL)
        value.real = NAN;
    char *place = (char *)self + key->offset;
    if (key->type == PARAM_TEXT)
        memory_free(*(char **)place);
    memcpy(place, &value, key->size);
    self->given[key - param_table] = given;
    if (place == (char *)&self->missing)
        self->missing_given = given;
    old_spellings_apply(self, key);
    self->max_delta_step = delta_step_for(self, params_objective(self)->id);
    return GBT_OK;
}

schema params_schema(const params *self, const schema *known) {
    schema result = *known;
    if (self->missing_given)
        result.missing = missing_rule_with(known->missing, self->missing);
    return result;
}

double delta_step_for(const params *self, objective_id id) {
    if (!isnan(self->loss.max_delta_step))
        return self->loss.max_delta_step;
    return id == OBJECTIVE_POISSON ? 0.7 : 0;
}

void params_merge_loss(const params *self, const objective *task, loss_settings *settings) {
    for (const param *key = param_table; key < param_table + param_count; key++) {
        const size_t offset = key->offset - offsetof(params, loss);
        if (is_loss_key(key) && (self->given[key - param_table] || !objective_uses(task, offset)))
            memcpy((char *)settings + offset, (const char *)&self->loss + offset, key->size);
    }
    if (isnan(settings->max_delta_step))
        settings->max_delta_step = delta_step_for(self, task->id);
}

void params_init(params *self) {
    *self = (params){0};
    params_free(self);
}

void params_free(params *self) {
    for (int32_t i = 0; i < param_count; i++)
        if (param_table[i].size > 0)
            (void)assign(self, &param_table[i], NULL);
}

gbt_status params_set(params *self, const char *key, const char *value) {
    const param *found;
    TRY(param_find(key, &found));
    return assign(self, found, value);
}

bool params_is_set(const params *self, const char *key) {
    const param *found;
    return param_find(key, &found) == GBT_OK && self->given[found - param_table];
}

gbt_status params_copy(const params *self, params *copy) {
    gbt_status status = GBT_OK;
    *copy = *self;
    for (const param *key = param_table; key < param_table + param_count; key++) {
        char **text = key->type == PARAM_TEXT ? (char **)((char *)copy + key->offset) : NULL;
        if (!text || !*text)
            continue;
        *text = string_copy(*text, strlen(*text));
        if (!*text)
            status = OUT_OF_MEMORY();
    }
    return status;
}

bool param_shapes_model(const param *key) {
    return strstr("Task Objective Ranking Trees Sampling", key->group) != NULL;
}

bool param_shapes_training(const param *key) {
    return param_shapes_model(key) || strcmp(key->group, "Validation") == 0;
}

static uint64_t digest_text(uint64_t so_far, const char *text) {
    return digest_bytes(so_far, text, text ? strlen(text) : 0);
}

uint64_t param_digest(const params *self, const param *key) {
    const void *field = (const char *)self + key->offset;
    const alpha_list *alphas = field;
    const metric_list *metrics = field;
    uint64_t digest = 0;
    switch (key->type) {
    case PARAM_BOOL:
        return *(const bool *)field;
    case PARAM_INT32:
    case PARAM_CHOICE:
        return *(const uint32_t *)field;
    case PARAM_TEXT:
        return digest_text(0, *(char *const *)field);
    case PARAM_OBJECTIVE:
        return digest_text(0, params_objective(self)->name);
    case PARAM_METRIC:
        return digest_text(0, ((const metric *)field)->name);
    case PARAM_METRICS:
        for (int32_t m = 0; m < metrics->count; m++)
            digest = digest_text(digest, metrics->items[m].name);
        return digest;
    case PARAM_ALPHAS:
    case PARAM_NUMBERS:
        return digest_bytes(0, alphas->values, (size_t)alphas->count * sizeof(float));
    default:
        return digest_bytes(0, field, sizeof(int64_t));
    }
}
