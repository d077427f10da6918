/* Digests of parameters' values. */
#include "params/digest.h"

#include "base/digest.h"

bool param_shapes_training(const param *key) {
    static const char *const others[] = {"Input", "Prediction", "Execution"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcmp(key->group, others[i]) == 0)
            return false;
    return key->type != PARAM_COMMAND_LINE && key->type != PARAM_FOREIGN;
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
