/* Divides an input among the ranks, and finds the lines that all of them judge it by. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/source/input.h"

/* What a rank sees. Folders may be mounted anywhere, so they play no part. */
typedef struct file_scan {
    int64_t files, bytes;
    uint64_t hash;
} file_scan;

static file_scan scan_files(const shard_set *set) {
    file_scan all = {.files = set->count};
    for (const shard *file = set->items; file < set->items + set->count; file++) {
        const char *name = file->stream ? "" : basename(file->path);
        uint64_t facts = (uint64_t)file->file_size;
        for (side_kind kind = 0; kind < SIDE_KINDS; kind++)
            facts = facts << 1 | (file->side[kind] != NULL);
        all.bytes += file->file_size;
        all.hash = XXH3_64bits_withSeed(name, strlen(name), all.hash * 31 + facts);
    }
    return all;
}

/* Copies on different machines may differ in more than size, so a few files' first bytes count. */
static gbt_status sample_files(const shard_set *set, byte_buffer *buffer, file_scan *all) {
    enum { MOST_FILES = 16, SAMPLE_BYTES = 1 << 16 };
    for (int32_t which = 0; which < set->count;
         which += (int32_t)divide_up(set->count, MOST_FILES)) {
        const int64_t length = min_i64(set->items[which].file_size, SAMPLE_BYTES);
        if (length == 0)
            continue;
        TRY(shards_read(set, which, 0, length, buffer));
        all->hash = XXH3_64bits_withSeed(buffer->bytes, (size_t)length, all->hash);
    }
    return GBT_OK;
}

static gbt_status compare_scans(const input_part *self, file_scan own) {
    disagreement found;
    file_scan seen[2] = {0};
    TRY(comm_compare(self->params->cluster, &own, 1, sizeof own, &found, seen, READING_STEP));
    if (found.rank == 0)
        return GBT_OK;
    return FAIL(
        GBT_ERROR_DATA,
        "%s: worker %d sees other data than worker 0: %lld file%s of %lld bytes against %lld "
        "of %lld%s; give every worker the same files, and each will read its part",
        self->file->path, found.rank, (long long)seen[1].files, plural(seen[1].files),
        (long long)seen[1].bytes, (long long)seen[0].files, (long long)seen[0].bytes,
        seen[1].bytes == seen[0].bytes ? ", with other names, content or side files" : "");
}

/* Where the part of `rank` begins: at its share of the files' bytes, or at the nearer end of a
 * shard that can't be split. */
static gbt_status find_border(const input_part *self, int64_t bytes, int32_t rank, int32_t *which,
                              int64_t *offset) {
    const shard_set *set = self->file->shards;
    const int32_t ranks = worker_count(self->params->cluster);
    *which = 0;
    *offset = share_start(bytes, ranks, rank);
    if (rank == 0)
        return GBT_OK;
    while (*which < set->count && *offset >= set->items[*which].file_size)
        *offset -= set->items[(*which)++].file_size;
    bool packed = false;
    if (*offset > 0)
        TRY(shards_are_packed(set, *which, self->file->encoding, &packed));
    if (packed) {
        *which += *offset >= set->items[*which].file_size / 2;
        *offset = 0;
    }
    return GBT_OK;
}

/* Blank lines and comments tell nothing of a file, and a header alone little. */
enum { TELLING_LINES = 2 };

static int64_t count_telling_lines(const char *bytes, int64_t length) {
    int64_t lines = 0;
    span rest = {bytes + byte_order_mark(bytes), bytes + length};
    while (rest.begin < rest.end && lines < TELLING_LINES) {
        span line = span_trim(span_take_line(&rest));
        lines += line.begin < line.end && *line.begin != '#';
    }
    return lines;
}

/* The first shard that has the most telling lines. */
static gbt_status choose_lead(input_part *self, byte_buffer *buffer, int32_t *lead) {
    int64_t best = INT64_MAX; /* the lines that it lacks, then the shard */
    for (int32_t which = self->first + (self->from > 0); which < self->end && best >= MAX_SHARDS;
         which++) {
        int64_t length;
        TRY(input_read_lines(self->file, which, 0, buffer, &length));
        int64_t lacking = TELLING_LINES - count_telling_lines(buffer->bytes, length);
        best = min_i64(best, lacking * MAX_SHARDS + which);
    }
    TRY(share_least(self->params->cluster, &best, 1));
    *lead = (int32_t)(best % MAX_SHARDS);
    return GBT_OK;
}

/* Gives the one rank's text to all. */
static gbt_status share_text(communicator *cluster, byte_buffer *buffer, int64_t *length) {
    int64_t facts[2] = {*length, *length > 0 ? worker_rank(cluster) : 0};
    TRY(share_sums(cluster, facts, 2));
    *length = facts[0];
    TRY(RESERVE(buffer->bytes, buffer->capacity, *length + TEXT_PADDING));
    memset(buffer->bytes + *length, '\n', TEXT_PADDING);
    return comm_broadcast_from(cluster, (int32_t)facts[1], buffer->bytes, (size_t)*length,
                               READING_STEP);
}

static gbt_status find_head(input_part *self, byte_buffer *buffer) {
    input *file = self->file;
    int32_t lead = 0;
    int64_t length = 0;
    if (file->shards->count > 1)
        TRY(choose_lead(self, buffer, &lead));
    if (lead >= self->first + (self->from > 0) && lead < self->end)
        TRY(input_read_lines(file, lead, 0, buffer, &length));
    if (worker_count(self->params->cluster) > 1)
        TRY(share_text(self->params->cluster, buffer, &length));
    self->head = input_scrub_head(file, buffer->bytes, length, lead);
    self->head_start = (text_position){self->head.begin - buffer->bytes, first_line_of(lead)};
    return file->fault_line == self->head_start.line ? input_verdict(file) : GBT_OK;
}

gbt_status part_open(input_part *self, const char *path) {
    self->buffers = ALLOCATE_ZEROED(byte_buffer, self->threads);
    if (!self->buffers)
        return OUT_OF_MEMORY();
    byte_buffer *buffer = &self->head_text;
    input *file = self->file;
    if (file->encoding)
        TRY(check_encoding(file->encoding));
    TRY(shards_list(path, &file->shards));
    file_scan own = scan_files(file->shards);
    if (worker_count(self->params->cluster) > 1)
        TRY(sample_files(file->shards, buffer, &own));
    TRY(compare_scans(self, own));
    const int32_t rank = worker_rank(self->params->cluster);
    TRY(find_border(self, own.bytes, rank, &self->first, &self->from));
    TRY(find_border(self, own.bytes, rank + 1, &self->end, &self->to));
    self->end += self->to > 0;
    self->to = self->to > 0 ? self->to : INT64_MAX;
    TRY(share_refusal(self->params->cluster,
                      shards_open(file->shards, self->first, self->end, file->encoding,
                                  self->threads, &self->progress)));
    TRY(find_head(self, buffer));
    self->format_given = self->format != FORMAT_AUTO;
    if (!self->format_given)
        self->format = format_of(self->head) == FORMAT_LIBSVM ? FORMAT_LIBSVM : FORMAT_CSV;
    return GBT_OK;
}

void part_free(input_part *self) {
    for (int t = 0; self->buffers && t < self->threads; t++)
        memory_free(self->buffers[t].bytes);
    memory_free(self->buffers);
    memory_free(self->head_text.bytes);
    if (self->lent)
        return;
    memory_free(self->chunks);
    shards_free(self->file->shards);
}
