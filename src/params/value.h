/* One key's value, parsed from its text. */
#ifndef GBT_PARAMS_VALUE_H
#define GBT_PARAMS_VALUE_H

#include "params/table.h"

/* Room for a field of any type; a value is parsed here, and copied only if all of it is right. */
typedef union param_value {
    int32_t int32;
    int64_t int64;
    double real;
    bool flag;
    char *text;
    const objective *objective;
    metric metric;
    alpha_list alphas;
    metric_list metrics;
    device_list devices;
} param_value;

/* The caller owns a text. A failure says what the key takes. */
gbt_status param_parse(const param *key, const char *text, param_value *value);

#endif
