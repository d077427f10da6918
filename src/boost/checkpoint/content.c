/* Writes a training's state as a checkpoint's sections, and brings a trainer to that state. */
#include "boost/checkpoint/checkpoint.h"

enum { VERSION = 2 };

/* The sections of a file, as in docs/reference/formats.md. */
enum { HEADER, FINGERPRINT, ROUNDS, MARGINS, SECTIONS };

/* The margins that are held at once while they are written or read. */
enum { SLICE_MARGINS = CHECKPOINT_PIECE / sizeof(float) };

static const params *settings_in(const trainer *loop) {
    return loop->run.request->params;
}

/* Of all sets, which lie set after set as [outputs][rows of all ranks]. */
static int64_t margin_count(const training_run *run) {
    int64_t rows = 0;
    for (int32_t s = 0; s < run->sets.count; s++)
        rows += run->sets.items[s].table->rows;
    return rows * run->outputs;
}

static int64_t margin_bytes(const training_run *run) {
    return margin_count(run) * (int64_t)sizeof(float);
}

/* Margins `first` to `end` of all. One of the two pointers is NULL, and neither need be aligned. */
typedef struct margin_copy {
    int64_t first, end;
    char *fetched;
    const char *restored;
} margin_copy;

static gbt_status copy_margins(rank *own, void *context) {
    const margin_copy *slice = context;
    backend *device = own->device;
    int64_t column = 0;
    for (int32_t s = 0; s < own->job.loss.set_count; s++) {
        const shard *part = &own->job.loss.sets[s];
        for (int32_t k = 0; k < own->job.loss.outputs; k++, column += part->total_rows) {
            const int64_t start = column + part->first_row, first = max_i64(start, slice->first),
                          end = min_i64(start + part->rows.count, slice->end);
            if (first >= end)
                continue;
            float *held = device->loss.sets[s].margins + k * part->rows.count + (first - start);
            const size_t at = (size_t)(first - slice->first) * sizeof(float),
                         bytes = (size_t)(end - first) * sizeof(float);
            TRY(slice->fetched ? device->ops->read(device, slice->fetched + at, held, bytes)
                               : device->ops->write(device, held, slice->restored + at, bytes));
        }
    }
    return GBT_OK;
}

/* Each worker's margins lie among zeros, so a sum joins them. */
static gbt_status put_margins(trainer *loop, int64_t *words, byte_buffer *out) {
    const int64_t all = margin_count(&loop->run);
    checkpoint_start_section(out, margin_bytes(&loop->run));
    for (int64_t first = 0; first < all; first += SLICE_MARGINS) {
        const int64_t count = min_i64(SLICE_MARGINS, all - first), used = divide_up(count, 2);
        memset(words, 0, (size_t)used * sizeof *words);
        TRY(trainer_visit(loop, copy_margins,
                          &(margin_copy){first, first + count, .fetched = (char *)words}));
        TRY(comm_allreduce(settings_in(loop)->cluster, words, used, "saving a checkpoint"));
        put_items(out, words, count, sizeof(float));
        buffer_drain(out);
    }
    return GBT_OK;
}

gbt_status checkpoint_note_scores(checkpoints *self, const trainer *loop) {
    for (int32_t i = 0; i < loop->score_count; i++)
        put_number(&self->scores, (int64_t)double_bits(loop->scores[i].value));
    return self->scores.status;
}

static void put_rounds(const checkpoints *self, const trainer *loop, byte_buffer *out) {
    const model *grown = &loop->grown;
    const int64_t each = model_round_trees(grown), first = loop->run.first_round * each;
    const int64_t score_bytes = self->scores.size / loop->rounds;
    int64_t size = self->scores.size;
    for (int64_t t = first; t < grown->tree_count; t++)
        size += tree_stored_size(&grown->trees[t]);
    checkpoint_start_section(out, size);
    for (int64_t round = 0; out->status == GBT_OK && round < loop->rounds; round++) {
        for (int64_t t = 0; t < each; t++)
            tree_put(&grown->trees[first + round * each + t], out);
        if (score_bytes > 0)
            put_items(out, self->scores.bytes + round * score_bytes, score_bytes, 1);
    }
}

typedef struct writing {
    const checkpoints *saves;
    trainer *loop;
    int64_t *words;      /* room for a slice of the margins */
    gbt_status gathered; /* of bringing those together */
} writing;

static void put_sections(byte_buffer *out, void *context) {
    writing *self = context;
    const int64_t header[] = {self->loop->run.request->format_1 ? 1 : VERSION, self->loop->rounds};
    checkpoint_put_section(out, header, sizeof header);
    checkpoint_put_section(out, self->saves->fingerprint.bytes, self->saves->fingerprint.size);
    put_rounds(self->saves, self->loop, out);
    self->gathered = put_margins(self->loop, self->words, out);
    buffer_fail(out, self->gathered);
}

gbt_status checkpoint_write(checkpoints *self, trainer *loop, gbt_status *written) {
    const int64_t slice = min_i64(SLICE_MARGINS, margin_count(&loop->run));
    writing work = {self, loop, ALLOCATE(int64_t, divide_up(slice, 2)), GBT_OK};
    if (!work.words)
        return OUT_OF_MEMORY();
    if (self->folder.path)
        *written =
            checkpoint_folder_save(&self->folder, loop->rounds, SECTIONS, put_sections, &work);
    else
        put_sections(&(byte_buffer){.status = GBT_ERROR_IO}, &work); /* which takes no bytes */
    memory_free(work.words);
    return work.gathered;
}

static gbt_status refuse_content(const checkpoints *self) {
    return FAIL(GBT_ERROR_DATA,
                "the latest checkpoint in %s has a right checksum, but gbt can't have written it; "
                "remove it, or name another folder",
                self->path);
}

static gbt_status check_sections(const checkpoints *self, const trainer *loop,
                                 byte_reader *sections, int32_t *rounds) {
    const char *folder = self->path;
    const int64_t version = take_number(&sections[HEADER], 1, INT64_MAX);
    if (version > VERSION)
        return FAIL(GBT_ERROR_DATA,
                    "the checkpoint in %s has format %lld, and this gbt reads up to %d; resume "
                    "with the release that wrote it, or name another folder",
                    folder, (long long)version, VERSION);
    *rounds = (int32_t)take_number(&sections[HEADER], 1, INT32_MAX);
    char changed[DIFFERENCE_SIZE];
    const byte_buffer *own = &self->fingerprint;
    fingerprint_compare(&sections[FINGERPRINT],
                        (byte_reader){own->bytes, own->bytes + own->size, false}, changed);
    for (int32_t s = 0; s < SECTIONS; s++)
        if (sections[s].failed)
            return refuse_content(self);
    if (changed[0])
        return FAIL(GBT_ERROR_ARGUMENT,
                    "the checkpoint in %s is of a training that differs in %s; undo that change to "
                    "resume, or name another folder to start again",
                    folder, changed);
    const bool fits = sections[MARGINS].end - sections[MARGINS].at == margin_bytes(&loop->run);
    return fits ? GBT_OK : refuse_content(self);
}

/* The first rank's room for a round serves here too, and it frees what a failure leaves there. */
static gbt_status replay_round(checkpoints *self, trainer *loop, byte_reader *in) {
    rank *leader = &loop->ranks[0];
    for (int64_t t = 0; t < leader->tree_count && !in->failed; t++) {
        TRY(tree_take(in, &leader->job, (int32_t)(t / loop->grown.parallel_trees),
                      &leader->trees[t]));
        memory_set_aside(self->loaded);
        if (!in->failed)
            TRY(tree_store_keep(&leader->finished, &leader->trees[t]));
    }
    for (int32_t i = 0; i < loop->run.scores.count; i++)
        leader->scores[i] = double_from_bits((uint64_t)take_number(in, INT64_MIN, INT64_MAX));
    if (in->failed)
        return refuse_content(self);
    TRY(trainer_replay(loop));
    TRY(checkpoint_note_scores(self, loop));
    return trainer_share_stop(loop);
}

/* Dropout walks the saved trees, in room that a device with less memory makes for smaller ones. */
static gbt_status check_room(const checkpoints *self, const trainer *loop) {
    const model *grown = &loop->grown;
    const int32_t most = loop->ranks[0].job.most_nodes;
    const int64_t first = loop->run.first_round * model_round_trees(grown);
    for (int64_t t = first; uses_dropout(settings_in(loop)) && t < grown->tree_count; t++)
        if (grown->trees[t].node_count > most)
            return FAIL(GBT_ERROR_MEMORY,
                        "the checkpoint in %s has a tree of %d nodes, and there is memory for %d; "
                        "resume with more memory",
                        self->path, grown->trees[t].node_count, most);
    return GBT_OK;
}

static gbt_status take_margins(const checkpoints *self, trainer *loop, const char *stored) {
    const int64_t all = margin_count(&loop->run);
    for (int64_t first = 0; first < all; first += SLICE_MARGINS) {
        TRY(trainer_visit(loop, copy_margins,
                          &(margin_copy){first, min_i64(first + SLICE_MARGINS, all),
                                         .restored = stored + first * (int64_t)sizeof(float)}));
        memory_set_aside(self->loaded);
    }
    return GBT_OK;
}

gbt_status checkpoint_replay(checkpoints *self, trainer *loop) {
    const params *settings = settings_in(loop);
    byte_reader sections[SECTIONS];
    int32_t rounds;
    checkpoint_sections(self->loaded, self->loaded_size, sections, SECTIONS);
    TRY(check_sections(self, loop, sections, &rounds));
    const int32_t used = min_i32(rounds, settings->num_round);
    train_note(loop->run.request, "resuming from %s after %d round%s", self->path, used,
               used == 1 ? "" : "s");
    byte_reader in = sections[ROUNDS];
    while (loop->rounds < rounds && !trainer_is_done(loop))
        TRY(replay_round(self, loop, &in));
    if (trainer_is_done(loop))
        return GBT_OK;
    TRY(check_room(self, loop));
    return take_margins(self, loop, sections[MARGINS].at);
}

bool checkpoint_has_format_1(const checkpoints *self) {
    byte_reader header;
    if (self->loaded_size == 0)
        return false;
    checkpoint_sections(self->loaded, self->loaded_size, &header, 1);
    return take_number(&header, 1, INT64_MAX) == 1;
}
