/* The growing bytes of a model, a dump or generated code, on their way to memory or to a file. */
#ifndef GBT_MODEL_JSON_TEXT_H
#define GBT_MODEL_JSON_TEXT_H

#include <string.h>

#include "io/output/output_file.h"
#include "model/model.h"

/* Start from {0}, write, then test `status` once. */
typedef struct model_text {
    char *bytes; /* [size], for memory_free */
    int64_t size, capacity;
    gbt_status status; /* of the first failure, after which nothing is added */
    output_file *file; /* where text_drain sends the bytes; may be NULL */
} model_text;

/* Keeps `status` if it is the first failure. */
void text_fail(model_text *self, gbt_status status);
/* Whether there is room for `size` more bytes now. */
bool text_reserve(model_text *self, size_t size);

static inline void text_append(model_text *self, const void *bytes, size_t size) {
    if (self->size + (int64_t)size >= self->capacity && !text_reserve(self, size + 1))
        return;
    memcpy(self->bytes + self->size, bytes, size);
    self->size += (int64_t)size;
}

static inline void text_add(model_text *self, const char *literal) {
    text_append(self, literal, strlen(literal));
}

/* For numbers and short literals: the result is cut at MESSAGE_SIZE. */
void text_format(model_text *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Appends a JSON string, with its quotes. */
void text_quote(model_text *self, const char *bytes, size_t length);

/* Moves the bytes to the file, if there is one and they are worth a write. */
void text_drain(model_text *self);

typedef void model_writer(model_text *out, const model *self, const void *options);

/* Saves what `write` adds, whole or not at all. It runs in the C locale. */
gbt_status text_save(const char *path, model_writer *write, const model *self, const void *options);

#endif
