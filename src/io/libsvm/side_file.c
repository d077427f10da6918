/* Opens side files, and takes their lines. */
#include "io/libsvm/side_file.h"

#include <stdio.h>

static const char *first_side_file(const reading *self, side_kind kind) {
    const shard_set *set = self->file.shards;
    for (int32_t which = 0; set && which < set->count; which++)
        if (set->items[which].side[kind])
            return set->items[which].side[kind];
    return NULL;
}

bool side_files_exist(const reading *self, side_kind kind) {
    return first_side_file(self, kind) != NULL;
}

side_names side_files_named(const reading *self, side_kind kind) {
    side_names names;
    (void)snprintf(names.text, sizeof names.text, "%s%s", first_side_file(self, kind),
                   self->file.shards->count > 1 ? " and the like" : "");
    return names;
}

gbt_status side_files_check(const reading *self, side_kind kind, bool given, const char *what) {
    const char *other = first_side_file(self, kind);
    if (given)
        return FAIL(GBT_ERROR_DATA, "%s: %s has %s; keep only one of the two", other,
                    self->file.path, what);
    for (int32_t which = 0; which < self->file.shards->count; which++) {
        const shard *file = &self->file.shards->items[which];
        if (!file->side[kind] && self->shard_start[which + 1] > self->shard_start[which])
            return FAIL(GBT_ERROR_DATA,
                        "%s: there is no %s%s, though there is %s; give every file one, or none",
                        file->path, file->path, side_endings[kind], other);
    }
    return GBT_OK;
}

void side_close(side_file *side) {
    shards_free(side->file.shards);
    memory_free(side->buffer.bytes);
    *side = (side_file){0};
}

void side_rewind(side_file *side) {
    side->line = side->offset = 0;
    side->rest = (span){0};
}

gbt_status side_open(const reading *self, int32_t which, side_kind kind, side_file *side) {
    const shard *data = &self->file.shards->items[which];
    side_close(side);
    input_init(&side->file, data->side[kind], self->file.encoding);
    side->data = data->path;
    side->rows = self->shard_start[which + 1] - self->shard_start[which];
    side->numbers = number_reader_start(false);
    TRY(shards_list(side->file.path, &side->file.shards));
    return shards_open(side->file.shards, 0, 1, side->file.encoding, 1, &(meter){0});
}

static bool refill(side_file *side) {
    int64_t length;
    if (side->offset == side->file.shards->items[0].size || side->file.fault_line <= side->line + 1)
        return false;
    side->status = input_read_lines(&side->file, 0, side->offset, &side->buffer, &length);
    if (side->status != GBT_OK)
        return false;
    side->rest = side->offset == 0
                     ? input_scrub_head(&side->file, side->buffer.bytes, length, 0)
                     : input_scrub(&side->file, side->buffer.bytes, length, side->line + 1);
    side->offset += length;
    return true;
}

bool side_take_line(side_file *side, span *text) {
    do {
        while (side->rest.begin != side->rest.end) {
            side->line++;
            *text = span_trim(span_take_line(&side->rest));
            if (text->begin < text->end)
                return true;
        }
    } while (refill(side));
    return false;
}

gbt_status side_verdict(const side_file *side) {
    return side->status != GBT_OK ? side->status : input_verdict(&side->file);
}

gbt_status side_files_each(reading *self, side_kind kind, int32_t first, int32_t end,
                           side_parser *parse, void *context) {
    side_file side = {0};
    gbt_status status = GBT_OK;
    for (int32_t which = first; which < end && status == GBT_OK; which++) {
        if (!self->file.shards->items[which].side[kind])
            continue;
        status = side_open(self, which, kind, &side);
        if (status == GBT_OK)
            status = parse(self, which, &side, context);
    }
    side_close(&side);
    return share_refusal(self->params->cluster, status);
}
