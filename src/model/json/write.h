/* What the parts of the model writer share. */
#ifndef GBT_MODEL_JSON_WRITE_H
#define GBT_MODEL_JSON_WRITE_H

#include "model/json/document.h"

/* Who is to read the document. model_export.c first makes the model one that they can hold. */
typedef enum model_dialect { DIALECT_CURRENT, DIALECT_TREELITE, DIALECT_XGBOOST1 } model_dialect;

typedef struct document_form {
    model_dialect dialect;
    bool binary;
} document_form;

/* A model_writer whose options are a document_form. */
void write_document(byte_buffer *out, const model *self, const void *form);

/* Writes the members "attributes", "feature_names" and "feature_types". */
void put_description(document *doc, const model *self, model_dialect dialect);
/* Writes the member "cats". */
void put_category_names(document *doc, const model *self);

/* The codes of `levels`, ordered by `compare` on their names, for memory_free; NULL if memory ran
 * out. */
int32_t *sorted_codes(const string_list *levels, int (*compare)(const char *, const char *));

/* A model_writer of C source, without options. */
void write_source(byte_buffer *out, const model *self, const void *unused);

#endif
