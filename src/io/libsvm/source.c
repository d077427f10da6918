/* Parses a libsvm chunk again, for its entries alone. */
#include "io/libsvm/line.h"
#include "io/source/chunk_source.h"

typedef struct libsvm_reloader {
    reloader base;
    int32_t features;
    const text_loops *loops;
} libsvm_reloader;

static gbt_status reload_chunk(const reloader *format, reload *job) {
    const libsvm_reloader *self = (const libsvm_reloader *)format;
    row_buffer *out = job->rows;
    input faults;
    input_init(&faults, "", NULL);
    number_reader numbers = number_reader_start(false);
    libsvm_line line = {
        &faults, &numbers, job->scratch, job->scratch_bytes, self->loops, .at = job->text.begin};
    int64_t rows = 0, entries = out->row_start[0] = 0;
    for (; line.at < job->text.end; line.at = skip_line_end(find_line_end(line.at))) {
        if (span_length(take_word(&line.at)) == 0)
            continue;
        if (rows == job->part->rows)
            return GBT_OK;
        line.index = out->index + entries;
        line.values = out->values + entries;
        line.room = job->part->marks - entries;
        TRY(libsvm_take_entries(&line));
        (void)libsvm_drop_unknown(&line, self->features);
        out->row_start[++rows] = entries += line.count;
    }
    job->intact =
        faults.fault_line == INT64_MAX && rows == job->part->rows && entries == job->part->entries;
    return GBT_OK;
}

static void free_reloader(reloader *format) {
    memory_free(format);
}

gbt_status libsvm_attach_source(reading *self) {
    libsvm_reloader *made = ALLOCATE(libsvm_reloader, 1);
    if (!made)
        return OUT_OF_MEMORY();
    *made = (libsvm_reloader){{reload_chunk, free_reloader, true},
                              self->result->schema.features,
                              text_loops_for(self->params->cpu_level)};
    return chunk_source_attach(self, &made->base);
}
