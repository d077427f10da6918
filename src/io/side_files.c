/* The files that lie beside a data file and say more about its rows. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "io/labels.h"

static bool find_side_file(const reading *self, const char *ending, char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s.%s", self->file.path, ending) < PATH_MAX &&
           access(path, F_OK) == 0;
}

static gbt_status parse_weights(reading *self, input *file, text_buffer *buffer) {
    table *result = self->result;
    result->weights = ALLOCATE(float, result->rows);
    if (!result->weights)
        return OUT_OF_MEMORY();
    int64_t length = file->size - file->start, count = 0;
    TRY(input_read(file, file->start, length, buffer));
    input_scrub(file, buffer->bytes, length, 1);
    number_reader numbers = number_reader_start(false);
    span rest = {buffer->bytes, buffer->bytes + length};
    for (int64_t line = 1; rest.begin < rest.end; line++) {
        span text = span_trim(span_take_line(&rest));
        if (text.begin == text.end)
            continue;
        float weight = weight_read(file, &numbers, text, line);
        if (count < result->rows)
            result->weights[count] = weight;
        count++;
    }
    TRY(input_verdict(file));
    if (count != result->rows)
        return FAIL(GBT_ERROR_DATA, "%s: %lld weight%s for the %lld row%s of %s; give one a row",
                    file->path, (long long)count, plural(count), (long long)result->rows,
                    plural(result->rows), self->file.path);
    return NOTE(self, "weights from %s", file->path);
}

static gbt_status read_weights(reading *self, const char *path) {
    if (self->result->weights)
        return FAIL(GBT_ERROR_DATA, "%s: %s has weights of its own; keep only one of the two", path,
                    self->file.path);
    input file;
    text_buffer buffer = {0};
    gbt_status status = input_open(&file, path);
    if (status == GBT_OK)
        status = parse_weights(self, &file, &buffer);
    input_close(&file);
    memory_free(buffer.bytes);
    return status;
}

gbt_status read_side_files(reading *self) {
    char path[PATH_MAX];
    if (find_side_file(self, "base_margin", path))
        return FAIL(GBT_ERROR_DATA,
                    "%s: base margins aren't supported; move this file away to go on without them",
                    path);
    if (!self->request->objective)
        return GBT_OK;
    if (find_side_file(self, "group", path) || find_side_file(self, "query", path))
        TRY(NOTE(self, "%s is unused, as %s doesn't rank", path, self->request->objective->name));
    return find_side_file(self, "weight", path) ? read_weights(self, path) : GBT_OK;
}
