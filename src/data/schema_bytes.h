/* A schema as bytes, which are part of the binned cache's format. */
#ifndef GBT_DATA_SCHEMA_BYTES_H
#define GBT_DATA_SCHEMA_BYTES_H

#include "base/bytes.h"
#include "data/schema.h"

void schema_put(const schema *self, byte_buffer *out);

/* Fails only if memory runs out; see `in->failed`. The caller frees `result` in any case. */
gbt_status schema_take(byte_reader *in, schema *result);

#endif
