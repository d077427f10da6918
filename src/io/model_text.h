/* A growing JSON text. Building json-c's objects for every number would take ten times as long. */
#ifndef GBT_IO_MODEL_TEXT_H
#define GBT_IO_MODEL_TEXT_H

#include "base/string_list.h"

#include <stdbool.h>

/* Start from {0}, write, then test `failed` once. Values and keys get their commas unasked. */
typedef struct json_text {
    char *bytes; /* [size], for memory_free */
    int64_t size, capacity;
    bool failed; /* memory ran out */
} json_text;

/* Starts a member or an item with literal text, such as `"trees":[`. */
void text_open(json_text *self, const char *literal);
/* Appends literal text as it is, such as `]}`. */
void text_close(json_text *self, const char *literal);
/* Starts a member by its name. */
void text_key(json_text *self, const char *name);

void text_integer(json_text *self, int64_t value);
/* Always a float's token (2.0, not 2), which XGBoost insists on. */
void text_float(json_text *self, float value);
void text_string(json_text *self, const char *bytes, size_t length);

/* A member whose value is a number in a string, as XGBoost's parameters are. */
void text_parameter(json_text *self, const char *name, int64_t value);
void text_string_list(json_text *self, const char *name, const string_list *list);
/* A member whose value is all of `inner`, as a string. Frees `inner`. */
void text_nested(json_text *self, const char *name, json_text *inner);

#endif
