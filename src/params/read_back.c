/* Writes the value of a key as the text that would set it. */
#include "base/number.h"
#include "params/table.h"

static void add_word(byte_buffer *text, const char *words, int32_t index) {
    for (; index > 0; index--)
        words += strcspn(words, "|") + 1;
    buffer_append(text, words, strcspn(words, "|"));
}

static void add_numbers(byte_buffer *text, const alpha_list *list) {
    char digits[NUMBER_TEXT_SIZE];
    for (int32_t i = 0; i < list->count; i++) {
        format_float(list->values[i], digits);
        buffer_format(text, "%s%s", i ? "," : "", digits);
    }
}

/* In the largest unit that divides it. A byte is exactly 0.0009765625K. */
static void add_size(byte_buffer *text, int64_t bytes) {
    int unit = 0;
    for (; unit < 3 && bytes % (1 << 20) == 0; unit++)
        bytes >>= 10;
    buffer_format(text, "%lld", (long long)(bytes >> 10));
    if (bytes % 1024)
        buffer_format(text, ".%010lld", (long long)(bytes % 1024 * 9765625));
    if (bytes > 0)
        buffer_append(text, &"KMGT"[unit], 1);
}

static void add_devices(byte_buffer *text, const device_list *devices) {
    buffer_add(text, devices->all ? "cuda:all" : devices->cuda ? "cuda" : "cpu");
    for (int32_t i = 0; devices->numbered && i < devices->count; i++)
        buffer_format(text, "%c%d", i ? ',' : ':', devices->ordinals[i]);
}

void param_format(const params *self, const param *key, byte_buffer *text) {
    const void *field = (const char *)self + key->offset;
    /* These two have defaults that follow from other keys. */
    const bool is_pairs = field == &self->loss.lambdarank_num_pair_per_sample;
    const bool is_step = field == &self->loss.max_delta_step;
    const metric_list *metrics = field;
    char digits[NUMBER_TEXT_SIZE];
    switch (key->type) {
    case PARAM_INT32:
        buffer_format(text, "%d",
                      is_pairs ? pairs_per_sample(&self->loss) : *(const int32_t *)field);
        break;
    case PARAM_INT64:
        buffer_format(text, "%lld", (long long)*(const int64_t *)field);
        break;
    case PARAM_BYTES:
        add_size(text, *(const int64_t *)field);
        break;
    case PARAM_REAL:
    case PARAM_FRACTION:
        format_double(is_step ? self->max_delta_step : *(const double *)field, digits);
        buffer_add(text, digits);
        break;
    case PARAM_BOOL:
        buffer_add(text, *(const bool *)field ? "1" : "0");
        break;
    case PARAM_CHOICE:
        add_word(text, key->values, *(const int32_t *)field);
        break;
    case PARAM_TEXT:
        buffer_add(text, *(char *const *)field ? *(char *const *)field : "");
        break;
    case PARAM_OBJECTIVE:
        buffer_add(text, params_objective(self)->name);
        break;
    case PARAM_METRIC:
        buffer_add(text, ((const metric *)field)->name);
        break;
    case PARAM_METRICS:
        for (int32_t i = 0; i < metrics->count; i++)
            buffer_format(text, "%s%s", i ? "," : "", metrics->items[i].name);
        break;
    case PARAM_DEVICES:
        add_devices(text, field);
        break;
    case PARAM_ALPHAS:
    case PARAM_NUMBERS:
        add_numbers(text, field);
        break;
    case PARAM_COMMAND_LINE:
        buffer_add(text, key->start ? key->start : "");
        break;
    case PARAM_METHOD:
    case PARAM_FOREIGN:
        if (key->type == PARAM_METHOD && *(const old_method *)field == METHOD_GPU)
            buffer_add(text, field == &self->updater ? "grow_gpu_hist" : "gpu_hist");
        else
            add_word(text, key->values ? key->values : "", 0);
    }
}
