/* Sets the fields of `params`, through the table. */
#include "params/params.h"

#include <math.h>

#include "base/memory.h"
#include "params/value.h"

_Static_assert(sizeof(cpu_level) == sizeof(int32_t), "choices are stored as int32");

static const size_t field_sizes[] = {
    [PARAM_INT32] = sizeof(int32_t),
    [PARAM_INT64] = sizeof(int64_t),
    [PARAM_BYTES] = sizeof(int64_t),
    [PARAM_REAL] = sizeof(double),
    [PARAM_FRACTION] = sizeof(double),
    [PARAM_BOOL] = sizeof(bool),
    [PARAM_CHOICE] = sizeof(int32_t),
    [PARAM_TEXT] = sizeof(char *),
    [PARAM_OBJECTIVE] = sizeof(void *),
    [PARAM_METRIC] = sizeof(metric),
    [PARAM_ALPHAS] = sizeof(alpha_list),
    [PARAM_NUMBERS] = sizeof(alpha_list),
    [PARAM_METRICS] = sizeof(metric_list),
    [PARAM_DEVICES] = sizeof(device_list),
    [PARAM_COMMAND_LINE] = 0,
    [PARAM_FOREIGN] = 0,
};

static bool is_loss_key(const param *key) {
    return key->offset - offsetof(params, loss) < sizeof(loss_settings);
}

/* The key's bit in `loss.given`, or 0. */
static uint32_t loss_bit(const param *key) {
    uint32_t bit = is_loss_key(key);
    for (const param *earlier = param_table; bit && earlier < key; earlier++)
        bit <<= is_loss_key(earlier);
    return bit;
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
    memcpy(place, &value, field_sizes[key->type]);
    self->loss.given = (self->loss.given & ~loss_bit(key)) | (given ? loss_bit(key) : 0);
    self->max_delta_step = delta_step_for(self, params_objective(self)->id);
    return GBT_OK;
}

double delta_step_for(const params *self, objective_id id) {
    if (!isnan(self->loss.max_delta_step))
        return self->loss.max_delta_step;
    return id == OBJECTIVE_POISSON ? 0.7 : 0;
}

void params_merge_loss(const params *self, const objective *task, loss_settings *settings) {
    for (const param *key = param_table; key < param_table + param_count; key++) {
        const size_t offset = key->offset - offsetof(params, loss);
        if (is_loss_key(key) && (self->loss.given & loss_bit(key) || !objective_uses(task, offset)))
            memcpy((char *)settings + offset, (const char *)&self->loss + offset,
                   field_sizes[key->type]);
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
        if (field_sizes[param_table[i].type] > 0)
            (void)assign(self, &param_table[i], NULL);
}

gbt_status params_set(params *self, const char *key, const char *value) {
    const param *found;
    TRY(param_find(key, &found));
    return assign(self, found, value);
}
