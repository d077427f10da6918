/* The public functions on output files. */
#include "api/handles.h"
#include "base/parallel.h"
#include "io/write_rows.h"

struct gbt_output {
    output_file file;
};

gbt_status gbt_output_check(const char *path) {
    NOT_NULL(path);
    return output_file_check(path);
}

gbt_status gbt_output_open(const char *path, gbt_output **output) {
    CLEAR_RESULT(output);
    NOT_NULL(path);
    gbt_output *made = ALLOCATE(gbt_output, 1);
    if (!made)
        return OUT_OF_MEMORY();
    gbt_status status = output_file_open(&made->file, path);
    if (status == GBT_OK)
        *output = made;
    else
        gbt_output_free(made);
    return status;
}

gbt_status gbt_output_write(gbt_output *output, const char *bytes, int64_t size) {
    NOT_NULL(output);
    REQUIRE(size == 0 || (size > 0 && bytes), "bytes doesn't hold size bytes");
    return output_file_write(&output->file, bytes, (size_t)size);
}

gbt_status gbt_output_write_rows(gbt_output *output, const gbt_params *options, const float *values,
                                 int64_t rows, int64_t columns) {
    NOT_NULL(output);
    REQUIRE(rows >= 0 && columns > 0 && rows <= INT64_MAX / 2 / columns && (values || rows == 0),
            "values doesn't hold rows times columns floats");
    int threads = parallel_threads(settings_of(options)->nthread);
    return write_rows(&output->file, values, rows, columns, threads);
}

gbt_status gbt_output_commit(gbt_output *output) {
    NOT_NULL(output);
    return output_file_commit(&output->file);
}

void gbt_output_free(gbt_output *output) {
    if (output)
        output_file_close(&output->file);
    memory_free(output);
}
