/* The growing bytes of a model, a dump or generated code, on their way to memory or to a file. */
#ifndef GBT_MODEL_JSON_TEXT_H
#define GBT_MODEL_JSON_TEXT_H

#include "base/bytes.h"
#include "model/model.h"

/* Appends a JSON string, with its quotes. */
void text_quote(byte_buffer *self, const char *bytes, size_t length);

typedef void model_writer(byte_buffer *out, const model *self, const void *options);

/* Saves what `write` adds, whole or not at all. It runs in the C locale. */
gbt_status text_save(const char *path, model_writer *write, const model *self, const void *options);

#endif
