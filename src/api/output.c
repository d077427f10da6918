/* The public functions on output files. */
#include <stdio.h>

#include "api/handles.h"
#include "base/number.h"
#include "io/output/output_file.h"

struct gbt_output {
    output_file file;
    communicator *cluster; /* NULL unless a job writes it together */
};

gbt_status gbt_output_check(const char *path) {
    NOT_NULL(path);
    return output_file_check(path);
}

static gbt_status open_part(const char *path, communicator *cluster, gbt_output **output) {
    if (output)
        *output = NULL;
    if (!output || !path)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_output_open: %s is NULL", output ? "path" : "output");
    *output = ALLOCATE(gbt_output, 1);
    if (!*output)
        return OUT_OF_MEMORY();
    (*output)->cluster = cluster;
    return output_parts_open(&(*output)->file, path, cluster);
}

gbt_status gbt_output_open_together(const char *path, const gbt_params *options,
                                    gbt_output **output) {
    communicator *cluster = settings_of(options)->cluster;
    const gbt_status status = comm_conclude(cluster, open_part(path, cluster, output), __func__);
    if (status != GBT_OK && output) {
        gbt_output_free(*output);
        *output = NULL;
    }
    return status;
}

gbt_status gbt_output_open(const char *path, gbt_output **output) {
    return gbt_output_open_together(path, NULL, output);
}

gbt_status gbt_output_write(gbt_output *output, const char *bytes, int64_t size) {
    NOT_NULL(output);
    REQUIRE(size == 0 || (size > 0 && bytes), "bytes doesn't hold size bytes");
    return output_file_write(&output->file, bytes, (size_t)size);
}

static bool holds_table(const float *values, int64_t rows, int64_t columns) {
    return rows >= 0 && columns > 0 && rows <= INT64_MAX / 2 / columns && (values || rows == 0);
}

gbt_status gbt_output_write_rows(gbt_output *output, const gbt_params *options, const float *values,
                                 int64_t rows, int64_t columns) {
    NOT_NULL(output);
    REQUIRE(holds_table(values, rows, columns), "values doesn't hold rows times columns floats");
    int threads = parallel_threads(settings_of(options)->nthread);
    return write_rows(&output->file, values, rows, columns, threads);
}

static gbt_status write_pairs(output_file *file, const int64_t *indices, const float *values,
                              int64_t count, int64_t columns) {
    enum { PAIR_SIZE = 2 * NUMBER_TEXT_SIZE, BUFFER_SIZE = 1 << 15 };
    char text[BUFFER_SIZE];
    size_t used = 0;
    for (int64_t at = 0; at < count; at++) {
        bool last = at % columns == columns - 1;
        if (values[at] == 0 && !last)
            continue;
        used += (size_t)snprintf(text + used, PAIR_SIZE, "%lld:", (long long)indices[at % columns]);
        used += (size_t)format_float(values[at], text + used);
        text[used++] = last ? '\n' : ',';
        if (used + PAIR_SIZE > BUFFER_SIZE) {
            TRY(output_file_write(file, text, used));
            used = 0;
        }
    }
    return used > 0 ? output_file_write(file, text, used) : GBT_OK;
}

gbt_status gbt_output_write_pairs(gbt_output *output, const int64_t *indices, const float *values,
                                  int64_t rows, int64_t columns) {
    NOT_NULL(output);
    NOT_NULL(indices);
    REQUIRE(holds_table(values, rows, columns), "values doesn't hold rows times columns floats");
    return IN_DEFAULT_MODE(write_pairs(&output->file, indices, values, rows * columns, columns));
}

gbt_status gbt_output_commit(gbt_output *output) {
    NOT_NULL(output);
    return comm_conclude(output->cluster, output_parts_commit(&output->file, output->cluster),
                         __func__);
}

void gbt_output_free(gbt_output *output) {
    if (output)
        output_file_close(&output->file);
    memory_free(output);
}
