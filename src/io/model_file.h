/* Models as XGBoost's JSON document, in memory and in files. See docs/model-format.md. */
#ifndef GBT_IO_MODEL_FILE_H
#define GBT_IO_MODEL_FILE_H

#include "tree/model.h"

/* The same model always gives the same bytes. `*text` is for memory_free; it has no NUL. */
gbt_status model_to_json(const model *self, char **text, int64_t *size);

/* A failure leaves an existing file as it was. */
gbt_status model_save(const model *self, const char *path);

/* Whether model_save could write there now. */
gbt_status model_check_save(const char *path);

/* Each fills `result`, which the caller frees whether or not this succeeds. */
gbt_status model_from_json(const char *text, int64_t size, model *result);
gbt_status model_load(const char *path, model *result);

#endif
