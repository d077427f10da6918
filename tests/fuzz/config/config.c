/* Config files, down to the parsers of their values. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "options/options.h"

static outcome read_config(settings *keys, const char *path, gbt_params **params) {
    STEP(config_read(path, keys));
    if (!keys->xgboost_form) {
        STEP(settings_add(keys, "eval_metric", "mae", ""));
        STEP(settings_add(keys, "model_out", "m.json", ""));
    }
    CALL(gbt_params_create(params));
    STEP(settings_apply(keys, *params));
    (void)saved_model_path(keys, settings_text(keys, "model_out"));
    return DONE;
}

/* A refusal says why, and names the file unless an argument was one key or metric too many. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    for (int form = 0; form < 2; form++) {
        settings keys = {.xgboost_form = form};
        gbt_params *params = NULL;
        set_complaint("");
        const outcome result = read_config(&keys, path, &params);
        if (result != DONE && (result != WRONG_CALL || !strstr(complaint(), form ? path : " ")))
            abort();
        for (int i = 0; i < keys.count; i++)
            if (keys.items[i].value && strpbrk(keys.items[i].value, "\r\n"))
                abort();
        gbt_params_free(params);
        free_all();
    }
    return 0;
}
