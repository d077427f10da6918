/* Cuts a CSV file into chunks, never at a line end that lies inside quotes. */
#include "base/memory.h"
#include "io/chunks.h"
#include "io/csv.h"

static int64_t has_quotes(span text) {
    return memchr(text.begin, '"', span_length(text)) != NULL;
}

typedef struct quote_search {
    csv *file;
    bool *ends_inside; /* [chunks]: for each that is assumed to begin outside quotes */
} quote_search;

static gbt_status follow_quotes(const csv *self, const chunk *part, int thread, bool *inside) {
    if (!part->marks)
        return GBT_OK;
    text_buffer *buffer = &self->owner->workers[thread].buffer;
    int64_t length = part->bytes + *inside;
    TRY(input_read(&self->owner->file, part->offset - *inside, length, buffer));
    if (*inside)
        buffer->bytes[0] = '"'; /* in place of the line end before the chunk */
    const char *starts[SPARE_STARTS];
    csv_splitter splitter = {
        {buffer->bytes, buffer->bytes + length}, 1, self->separator, 0, starts};
    while (splitter.rest.begin < splitter.rest.end)
        *inside = csv_split(&splitter).open_line != 0;
    return GBT_OK;
}

static gbt_status follow_from_outside(void *context, chunk *part, int thread) {
    quote_search *self = context;
    return follow_quotes(self->file, part, thread,
                         &self->ends_inside[part - self->file->owner->chunks]);
}

/* Joins each chunk that begins inside quotes to the one before it. */
static gbt_status join_quoted(quote_search *self) {
    reading *owner = self->file->owner;
    TRY(chunks_each(owner, follow_from_outside, self));
    int64_t kept = 0;
    bool inside = false;
    for (int64_t i = 0; i < owner->chunk_count; i++) {
        chunk part = owner->chunks[i];
        if (inside) {
            owner->chunks[kept - 1].bytes += part.bytes;
            owner->chunks[kept - 1].lines += part.lines;
            TRY(follow_quotes(self->file, &part, 0, &inside));
        } else {
            owner->chunks[kept++] = part;
            inside = self->ends_inside[i];
        }
    }
    owner->chunk_count = kept;
    return GBT_OK;
}

gbt_status csv_cut(csv *self) {
    TRY(chunks_cut(self->owner, self->body.offset, self->body.line, has_quotes));
    quote_search search = {self, ALLOCATE_ZEROED(bool, self->owner->chunk_count)};
    gbt_status status = search.ends_inside ? join_quoted(&search) : OUT_OF_MEMORY();
    memory_free(search.ends_inside);
    return status;
}
