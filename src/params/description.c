/* Says in words which values a key takes. */
#include <stdio.h>

#include "base/number.h"
#include "params/table.h"

bool param_named_value(const param *self, int32_t index, const char **name, const char **summary) {
    if (self->type == PARAM_OBJECTIVE && index < OBJECTIVE_COUNT) {
        *name = objectives[index].name;
        *summary = objectives[index].summary;
        return true;
    }
    if ((self->type == PARAM_METRIC || self->type == PARAM_METRICS) && index < METRIC_COUNT) {
        *name = metric_kinds[index].name;
        *summary = metric_kinds[index].summary;
        return true;
    }
    return false;
}

static void append(char text[PARAM_VALUES_SIZE], const char *more, size_t length) {
    size_t used = strlen(text);
    snprintf(text + used, PARAM_VALUES_SIZE - used, "%.*s", (int)length, more);
}

static void append_item(char text[PARAM_VALUES_SIZE], const char *item, size_t length, bool last) {
    const char *separator = !text[0] ? "" : last ? " or " : ", ";
    append(text, separator, strlen(separator));
    append(text, item, length);
}

static void describe_words(const char *words, char text[PARAM_VALUES_SIZE]) {
    while (*words) {
        size_t length = strcspn(words, "|");
        append_item(text, words, length, !words[length]);
        words += length + (words[length] != '\0');
    }
}

static void describe_names(const param *self, char text[PARAM_VALUES_SIZE]) {
    const char *name, *next, *summary;
    for (int32_t i = 0; param_named_value(self, i, &name, &summary); i++)
        append_item(text, name, strlen(name), !param_named_value(self, i + 1, &next, &summary));
    const char *several = self->type == PARAM_METRICS ? ", or several separated by commas" : "";
    append(text, several, strlen(several));
}

static void describe_range(const param *self, char text[PARAM_VALUES_SIZE]) {
    const char *noun = self->type == PARAM_REAL ? "a number" : "an integer";
    char low[NUMBER_TEXT_SIZE], high[NUMBER_TEXT_SIZE];
    format_double(self->low, low);
    format_double(self->high, high);
    if (self->high < INT32_MAX)
        snprintf(text, PARAM_VALUES_SIZE, "%s from %s to %s", noun, low, high);
    else if (self->low > INT32_MIN)
        snprintf(text, PARAM_VALUES_SIZE, "%s from %s up", noun, low);
    else
        snprintf(text, PARAM_VALUES_SIZE, "%s", noun);
}

void param_describe_values(const param *self, char text[PARAM_VALUES_SIZE]) {
    text[0] = '\0';
    switch (param_value_type(self)) {
    case PARAM_INT32:
    case PARAM_INT64:
    case PARAM_REAL:
        describe_range(self, text);
        break;
    case PARAM_OBJECTIVE:
    case PARAM_METRIC:
    case PARAM_METRICS:
        describe_names(self, text);
        break;
    case PARAM_FRACTION:
        snprintf(text, PARAM_VALUES_SIZE, "a number from %d to below %d", (int)self->low,
                 (int)self->high);
        break;
    case PARAM_BOOL:
        describe_words("0|1", text);
        break;
    default:
        describe_words(self->values ? self->values : "anything", text);
    }
}
