/* The endings of formats that gbt doesn't write. */
#include "io/output/output_file.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *endings, *advice;
} unwritten[] = {
    {".gz .zst .bz2 .xz .lz4 .zip .tgz .7z ",
     "gbt doesn't compress; leave that ending out, or write to /dev/stdout and compress that"},
    {".onnx .pmml .pkl .pickle .joblib .pb .pt .pth .h5 .keras .tflite .safetensors .cbm .mlmodel "
     ".rds .so .dll .wasm ",
     "gbt doesn't write that format; a model is .json or .ubj, or exported as .c"},
    {".parquet .feather .arrow .orc .avro .npy .npz .hdf5 .xls .xlsx .sqlite ",
     "gbt doesn't write that format; predictions are CSV, and a cache has a format of its own"},
    {".pdf .png .jpg .jpeg .svg ",
     "gbt draws no pictures; a report can be .html, and a dump .dot for Graphviz"},
};

bool ending_is_among(const char *path, const char *endings) {
    const char *ending = strrchr(basename(path), '.');
    for (size_t length; ending && *endings; endings += length + 1) {
        length = strcspn(endings, " ");
        if (strlen(ending) == length && strncasecmp(ending, endings, length) == 0)
            return true;
    }
    return false;
}

gbt_status output_check_ending(const char *path) {
    for (size_t i = 0; i < COUNT_OF(unwritten); i++)
        if (ending_is_among(path, unwritten[i].endings))
            return FAIL(GBT_ERROR_ARGUMENT, "can't write %s: %s", path, unwritten[i].advice);
    return GBT_OK;
}
