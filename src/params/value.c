/* Says which values each type of key takes, and parses and checks their text. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/number.h"
#include "params/table.h"

const char *take_item(const char **rest, const char *separator, size_t *length) {
    const char *item = *rest + strspn(*rest, " ");
    *length = strcspn(item, separator);
    *rest = item[*length] ? item + *length + 1 : NULL;
    while (*length > 0 && item[*length - 1] == ' ')
        --*length;
    return item;
}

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

/* The words that the key takes, separated by '|'; or else a description of its values. */
static const char *words_of(const param *self, char names[PARAM_VALUES_SIZE]) {
    const char *name, *summary;
    int used = 0;
    for (int32_t i = 0; used < PARAM_VALUES_SIZE && param_named_value(self, i, &name, &summary);
         i++)
        used +=
            snprintf(names + used, (size_t)(PARAM_VALUES_SIZE - used), "%s%s", i ? "|" : "", name);
    if (used > 0)
        return names;
    return param_value_type(self) == PARAM_BOOL ? "0|1" : self->values ? self->values : "anything";
}

static void describe_words(const param *self, char text[PARAM_VALUES_SIZE]) {
    char names[PARAM_VALUES_SIZE] = "";
    int used = 0;
    size_t length;
    for (const char *rest = words_of(self, names); rest && used < PARAM_VALUES_SIZE;) {
        const char *word = take_item(&rest, "|", &length);
        used += snprintf(text + used, (size_t)(PARAM_VALUES_SIZE - used), "%s%.*s%s",
                         used == 0 ? ""
                         : rest    ? ", "
                                   : " or ",
                         (int)length, word,
                         !rest && self->type == PARAM_METRICS ? ", or several separated by commas"
                                                              : "");
    }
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
    const param_type type = param_value_type(self);
    if (type == PARAM_INT32 || type == PARAM_INT64 || type == PARAM_REAL)
        describe_range(self, text);
    else if (type == PARAM_FRACTION)
        snprintf(text, PARAM_VALUES_SIZE, "a number from %d to below %d", (int)self->low,
                 (int)self->high);
    else
        describe_words(self, text);
}

static bool read_real(const char *text, size_t length, double *value) {
    return parse_double(text, text + length, '.', value) == text + length;
}

/* The position of `word` among words separated by '|', or -1. Numbers match by value. */
static int32_t word_index(const char *words, const char *word) {
    double number, other;
    bool numeric = read_real(word, strlen(word), &number);
    size_t length;
    for (int32_t index = 0; words && *words; index++) {
        const char *own = take_item(&words, "|", &length);
        if ((length == strlen(word) && strncasecmp(own, word, length) == 0) ||
            (numeric && read_real(own, length, &other) && other == number))
            return index;
    }
    return -1;
}

/* Like word_index, but yes and no in their usual spellings also match "1" and "0". */
static int32_t choice_index(const char *words, const char *word) {
    if (word_index("true|yes|on", word) >= 0)
        return word_index(words, "1");
    return word_index(words, word_index("false|no|off", word) >= 0 ? "0" : word);
}

static gbt_status refuse(const param *key, const char *value) {
    spelling guess = {.word = value};
    char values[PARAM_VALUES_SIZE] = "";
    size_t length;
    const char *rest = words_of(key, values);
    for (const bool has_words = strchr(rest, '|'); has_words && rest;) {
        const char *word = take_item(&rest, "|", &length);
        spelling_offer(&guess, word, length);
    }
    param_describe_values(key, values);
    const char *ours = our_word_for(key->name, value), *nearest = ours ? ours : guess.nearest;
    if (nearest[0])
        return FAIL(GBT_ERROR_ARGUMENT, "%s can't be '%s'; did you mean '%s'? It takes %s",
                    key->name, value, nearest, values);
    return FAIL(GBT_ERROR_ARGUMENT, "%s can't be '%s'; it takes %s", key->name, value, values);
}

static gbt_status check_foreign(const param *key, const char *value) {
    if (!key->values || choice_index(key->values, value) >= 0)
        return GBT_OK;
    char values[PARAM_VALUES_SIZE] = "";
    param_describe_values(key, values);
    return FAIL(GBT_ERROR_ARGUMENT, "%s=%s can't be honoured: %s; leave it out%s%s", key->name,
                value, key->help, values[0] ? ", or set it to " : "", values);
}

static bool parse_integer(const param *key, const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && errno == 0 && (double)*value >= key->low &&
           (double)*value <= key->high;
}

static bool parse_real(const param *key, const char *text, double *value) {
    if (!read_real(text, strlen(text), value))
        return false;
    return key->high == INFINITY || /* it takes NaN too */
           (*value >= key->low &&
            (key->type == PARAM_FRACTION ? *value < key->high : *value <= key->high));
}

static bool parse_ordinals(const char *text, device_list *devices) {
    for (char *end;; text = end + 1) {
        long ordinal = strtol(text, &end, 10);
        if (end == text || ordinal < 0 || ordinal > INT32_MAX || devices->count == MAX_DEVICES)
            return false;
        for (int32_t i = 0; i < devices->count; i++)
            if (devices->ordinals[i] == ordinal)
                return false;
        devices->ordinals[devices->count++] = (int32_t)ordinal;
        if (*end != ',')
            return !*end;
    }
}

/* XGBoost takes "gpu" for "cuda". */
static bool parse_devices(const char *text, device_list *devices) {
    size_t stem = strncmp(text, "cuda", 4) == 0 ? 4 : strncmp(text, "gpu", 3) == 0 ? 3 : 0;
    *devices = (device_list){.cuda = stem > 0, .all = strcmp(text + stem, ":all") == 0};
    if (!devices->cuda)
        return strcmp(text, "cpu") == 0;
    if (!text[stem])
        return parse_ordinals("0", devices);
    devices->numbered = !devices->all;
    return devices->all || (text[stem] == ':' && parse_ordinals(text + stem + 1, devices));
}

/* Numbers that ascend, with or without brackets round them. */
static bool parse_numbers(const param *key, const char *text, alpha_list *list) {
    const char *end = text + strlen(text);
    if (end > text && ((*text == '[' && end[-1] == ']') || (*text == '(' && end[-1] == ')')))
        text++, end--;
    *list = (alpha_list){0};
    for (float below = (float)key->low; text < end && list->count < MAX_ALPHAS;
         text += strspn(text, " ")) {
        float alpha;
        text = parse_float(text + strspn(text, " "), end, '.', &alpha);
        if (!text || !(alpha >= below && alpha <= key->high))
            return false;
        list->values[list->count++] = alpha;
        below = key->type == PARAM_ALPHAS ? alpha : below;
        text += strspn(text, " ");
        if (text < end && *text++ != ',')
            return false;
    }
    return text == end && list->count > 0;
}

static gbt_status parse_metric(const param *key, const char *text, metric *found) {
    if (metric_parse(text, found))
        return GBT_OK;
    if (!strchr(text, '@'))
        return refuse(key, text);
    return FAIL(GBT_ERROR_ARGUMENT,
                "%s can't be '%s'; the metrics with a parameter are error@T, tweedie-nloglik@P "
                "with P from 1 to below 2, and ndcg@K, map@K and pre@K with K from 1 up",
                key->name, text);
}

static gbt_status parse_metrics(const param *key, const char *text, metric_list *list) {
    *list = (metric_list){0};
    do {
        size_t length;
        const char *item = take_item(&text, ",", &length);
        char name[SPELLING_MAX_LENGTH + 1];
        snprintf(name, sizeof name, "%.*s", (int)length, item);
        metric found;
        TRY(parse_metric(key, name, &found));
        int32_t at = 0;
        while (at < list->count && strcmp(list->items[at].name, found.name) != 0)
            at++;
        if (at == MAX_METRICS)
            return FAIL(GBT_ERROR_ARGUMENT, "%s takes at most %d metrics", key->name, MAX_METRICS);
        list->items[at] = found;
        list->count += at == list->count;
    } while (text);
    return GBT_OK;
}

/* A bare number other than 0 is refused: nobody means bytes, and few would mean the same unit. */
static bool parse_bytes(const char *text, int64_t *bytes) {
    static const char *const units[] = {"K|KB|KiB", "M|MB|MiB", "G|GB|GiB", "T|TB|TiB"};
    const size_t digits = strspn(text, "0123456789.");
    const char *unit = text + digits + strspn(text + digits, " ");
    double number, scale = 0;
    if (digits == 0 || !read_real(text, digits, &number))
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (word_index(units[i], unit) >= 0)
            scale = (double)((int64_t)1 << 10 * (i + 1));
    *bytes = (int64_t)ceil(fmin(number * scale, 0x1p62));
    return scale > 0 || (number == 0 && !*unit);
}

gbt_status param_number(const param *key, const char *text, int64_t *number) {
    const param_type type = param_value_type(key);
    *number = 0;
    if (type == PARAM_INT32 || type == PARAM_INT64)
        return parse_integer(key, text, number) ? GBT_OK : refuse(key, text);
    if (type == PARAM_BOOL || type == PARAM_CHOICE)
        *number = choice_index(type == PARAM_BOOL ? "0|1" : key->values, text);
    return *number >= 0 ? GBT_OK : refuse(key, text);
}

gbt_status param_parse(const param *key, const char *text, param_value *value) {
    bool valid = true;
    switch (key->type) {
    case PARAM_INT32:
    case PARAM_CHOICE:
        TRY(param_number(key, text, &value->int64));
        *value = (param_value){.int32 = (int32_t)value->int64};
        break;
    case PARAM_BOOL:
        TRY(param_number(key, text, &value->int64));
        *value = (param_value){.flag = value->int64 == 1};
        break;
    case PARAM_INT64:
        return param_number(key, text, &value->int64);
    case PARAM_BYTES:
        valid = parse_bytes(text, &value->int64);
        break;
    case PARAM_REAL:
    case PARAM_FRACTION:
        valid = parse_real(key, text, &value->real);
        break;
    case PARAM_DEVICES:
        valid = parse_devices(text, &value->devices);
        break;
    case PARAM_ALPHAS:
    case PARAM_NUMBERS:
        valid = parse_numbers(key, text, &value->alphas);
        break;
    case PARAM_TEXT:
        value->text = text[0] ? string_copy(text, strlen(text)) : NULL;
        return value->text || !text[0] ? GBT_OK : OUT_OF_MEMORY();
    case PARAM_OBJECTIVE:
        value->objective = objective_find(strcmp(text, "reg:linear") ? text : "reg:squarederror");
        valid = value->objective != NULL;
        break;
    case PARAM_METRIC:
        return parse_metric(key, text, &value->metric);
    case PARAM_METRICS:
        return parse_metrics(key, text, &value->metrics);
    case PARAM_COMMAND_LINE:
        if (key->start && choice_index(key->start, text) == 0)
            return GBT_OK;
        return FAIL(GBT_ERROR_ARGUMENT, "%s is a key of the gbt program, not of the library",
                    key->name);
    case PARAM_METHOD:
        value->int32 = old_method_of(key, text);
        return value->int32 != METHOD_OURS ? GBT_OK : check_foreign(key, text);
    case PARAM_FOREIGN:
        return check_foreign(key, text);
    }
    return valid ? GBT_OK : refuse(key, text);
}
