/* Any bytes as a model: they are refused, or can be predicted from, dumped, exported and saved.
 * Bytes that start with a digit are a feature map. */
#include <math.h>
#include <stdlib.h>

#include "base/base.h"
#include "boost/devices/devices.h"
#include "fuzz.h"
#include "model/export/export.h"

enum { ROWS = 4, WIDTH = 8, MOST_FLOATS = 1 << 14 };

static void predict_rows(const model *self, const char *output) {
    static const float choices[] = {0, 1, 2, NAN, -1, INFINITY, 40, 0.5F, 3e9F};
    static float values[ROWS * WIDTH], result[ROWS * MOST_FLOATS];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = choices[i * i / 3 % COUNT_OF(choices)];
    feature_rows rows = {.count = ROWS, .width = WIDTH, .values = values};
    params settings;
    int64_t floats;
    params_init(&settings);
    if (params_set(&settings, "output", output) || params_set(&settings, "nthread", "1") ||
        params_set(&settings, "device", "cpu"))
        abort();
    if (prediction_width(self, &settings, &floats) == GBT_OK && floats <= MOST_FLOATS)
        (void)predict(&(predict_request){
            .model = self, .settings = &settings, .rows = rows, .result = result});
    params_free(&settings);
}

static void check_saves(const model *self) {
    byte_buffer text = {0};
    model again;
    if (model_export(self, "json", TO_MEMORY(&text)) ||
        model_from_json(text.bytes, text.size, &again) || again.tree_count != self->tree_count)
        abort();
    memory_free(text.bytes);
    model_free(&again);
}

static void use(const model *self) {
    static const char *const outputs[] = {"value", "leaf", "shap"};
    static const char *const dumps[] = {"text", "json", "dot"};
    static const char *const exports[] = {"treelite", "xgboost1", "c"};
    for (int i = 0; i < 3; i++) {
        predict_rows(self, outputs[i]);
        if (model_dump(self, &(gbt_dump){.format = dumps[i], .stats = true}, TO_FILE("/dev/null")))
            abort();
        gbt_status status = model_export(self, exports[i], TO_FILE("/dev/null"));
        if (status != GBT_OK && status != GBT_ERROR_MODEL)
            abort();
    }
    check_saves(self);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    model loaded = {0};
    feature_map map = {0};
    if (size > 0 && data[0] >= '0' && data[0] <= '9')
        (void)feature_map_read(fuzz_file(data, size), &loaded, &map);
    else if (model_from_json((const char *)data, (int64_t)size, &loaded) == GBT_OK)
        use(&loaded);
    feature_map_free(&map);
    model_free(&loaded);
    return 0;
}
