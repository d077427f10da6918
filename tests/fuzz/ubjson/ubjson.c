/* Any bytes as UBJSON: they are refused, or give a model that both encodings keep exactly. */
#include <stdlib.h>

#include "base/base.h"
#include "fuzz.h"
#include "model/json/parts.h"

static byte_buffer encoded(const model *self, bool binary) {
    byte_buffer out = {0};
    put_model(&(document){.out = &out, .binary = binary}, self, DIALECT_CURRENT);
    return out;
}

static void check_round_trip(const model *self, bool binary) {
    model again;
    byte_buffer saved = encoded(self, binary);
    if (model_from_json(saved.bytes, saved.size, &again) != GBT_OK)
        abort();
    byte_buffer before = encoded(self, false), after = encoded(&again, false);
    if (before.size != after.size || memcmp(before.bytes, after.bytes, (size_t)after.size) != 0)
        abort();
    memory_free(saved.bytes);
    memory_free(before.bytes);
    memory_free(after.bytes);
    model_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    doc_value root;
    gbt_status status = ubjson_parse((span){(const char *)data, (const char *)data + size}, &root);
    doc_value_free(&root);
    if (status != GBT_OK)
        return 0;
    model loaded;
    if (model_from_json((const char *)data, (int64_t)size, &loaded) == GBT_OK) {
        check_round_trip(&loaded, true);
        check_round_trip(&loaded, false);
    }
    model_free(&loaded);
    return 0;
}
