/* Saves and resumes checkpoints. */
#include "boost/checkpoint/checkpoint.h"

#include <stdio.h>

#include "base/clock.h"

enum { VERSION = 2 };

/* The sections of a file, as in docs/reference/formats.md. */
enum { HEADER, FINGERPRINT, ROUNDS, MARGINS, SECTIONS };

static const params *settings_in(const trainer *loop) {
    return loop->run.request->params;
}

static void note(const train_request *request, const char *line) {
    if (request->on_note)
        request->on_note(request->context, line);
}

static byte_reader section_of(const void *bytes, int64_t size) {
    return (byte_reader){bytes, (const char *)bytes + size, false};
}

void checkpoints_free(checkpoints *self) {
    checkpoint_folder_close(&self->folder);
    memory_free(self->fingerprint.bytes);
    memory_free(self->rounds.bytes);
    memory_free(self->loaded);
}

/* Of all sets' margins, which lie set after set as [outputs][rows of all ranks]. */
static int64_t margin_bytes(const training_run *run) {
    int64_t rows = 0;
    for (int32_t s = 0; s < run->sets.count; s++)
        rows += run->sets.items[s].table->rows;
    return rows * run->outputs * (int64_t)sizeof(float);
}

/* One of the two is NULL. Neither need be aligned. */
typedef struct margin_copy {
    char *fetched;
    const char *restored;
} margin_copy;

static gbt_status copy_margins(rank *own, void *context) {
    const margin_copy *all = context;
    backend *device = own->device;
    int64_t column = 0;
    for (int32_t s = 0; s < own->job.loss.set_count; s++) {
        const shard *part = &own->job.loss.sets[s];
        const size_t bytes = (size_t)part->rows.count * sizeof(float);
        for (int32_t k = 0; k < own->job.loss.outputs; k++, column += part->total_rows) {
            if (bytes == 0)
                continue;
            float *held = device->loss.sets[s].margins + k * part->rows.count;
            const size_t at = (size_t)(column + part->first_row) * sizeof(float);
            TRY(all->fetched ? device->ops->read(device, all->fetched + at, held, bytes)
                             : device->ops->write(device, held, all->restored + at, bytes));
        }
    }
    return GBT_OK;
}

/* A model that is complete matters more than its checkpoint. */
static gbt_status write_checkpoint(checkpoints *self, const trainer *loop, const void *margins) {
    const int64_t header[] = {loop->run.request->format_1 ? 1 : VERSION, loop->rounds};
    const byte_reader sections[SECTIONS] = {
        [HEADER] = section_of(header, sizeof header),
        [FINGERPRINT] = section_of(self->fingerprint.bytes, self->fingerprint.size),
        [ROUNDS] = section_of(self->rounds.bytes, self->rounds.size),
        [MARGINS] = section_of(margins, margin_bytes(&loop->run))};
    gbt_status status = checkpoint_folder_save(&self->folder, loop->rounds, sections, SECTIONS);
    if (status == GBT_OK || !trainer_is_complete(loop))
        return status;
    char line[MESSAGE_SIZE + 64];
    (void)snprintf(line, sizeof line,
                   "training is complete, but its last checkpoint is not saved: %s",
                   failure_message());
    note(loop->run.request, line);
    return GBT_OK;
}

/* Each worker's margins lie among zeros, so a sum joins them. */
static gbt_status save(checkpoints *self, trainer *loop) {
    communicator *cluster = settings_in(loop)->cluster;
    const int64_t words = divide_up(margin_bytes(&loop->run), sizeof(int64_t));
    int64_t *margins =
        worker_count(cluster) > 1 ? ALLOCATE_ZEROED(int64_t, words) : ALLOCATE(int64_t, words);
    if (!margins)
        return OUT_OF_MEMORY();
    gbt_status status =
        trainer_visit(loop, copy_margins, &(margin_copy){.fetched = (char *)margins});
    if (status == GBT_OK)
        status = comm_allreduce(cluster, margins, words, "saving a checkpoint");
    if (status == GBT_OK && worker_rank(cluster) == 0)
        status = write_checkpoint(self, loop, margins);
    memory_free(margins);
    self->saved_at = clock_seconds();
    return status;
}

gbt_status checkpoints_keep_round(checkpoints *self, trainer *loop) {
    const params *settings = settings_in(loop);
    if (!settings->checkpoint)
        return GBT_OK;
    const model *grown = &loop->grown;
    for (int64_t t = grown->tree_count - model_round_trees(grown); t < grown->tree_count; t++)
        tree_put(&grown->trees[t], &self->rounds);
    for (int32_t i = 0; i < loop->score_count; i++)
        put_number(&self->rounds, (int64_t)double_bits(loop->scores[i].value));
    TRY(self->rounds.status);
    bool due = clock_seconds() - self->saved_at >= settings->checkpoint_seconds;
    TRY(comm_broadcast(settings->cluster, &due, sizeof due, "timing a checkpoint"));
    return due || trainer_is_done(loop) ? save(self, loop) : GBT_OK;
}

static gbt_status refuse_content(const trainer *loop) {
    return FAIL(GBT_ERROR_DATA,
                "the latest checkpoint in %s has a right checksum, but gbt can't have written it; "
                "remove it, or name another folder",
                settings_in(loop)->checkpoint);
}

static gbt_status check_sections(const checkpoints *self, const trainer *loop,
                                 byte_reader *sections, int32_t *rounds) {
    const char *folder = settings_in(loop)->checkpoint;
    const int64_t version = take_number(&sections[HEADER], 1, INT64_MAX);
    if (version > VERSION)
        return FAIL(GBT_ERROR_DATA,
                    "the checkpoint in %s has format %lld, and this gbt reads up to %d; resume "
                    "with the release that wrote it, or name another folder",
                    folder, (long long)version, VERSION);
    *rounds = (int32_t)take_number(&sections[HEADER], 1, INT32_MAX);
    char changed[DIFFERENCE_SIZE];
    fingerprint_compare(&sections[FINGERPRINT],
                        section_of(self->fingerprint.bytes, self->fingerprint.size), changed);
    for (int32_t s = 0; s < SECTIONS; s++)
        if (sections[s].failed)
            return refuse_content(loop);
    if (changed[0])
        return FAIL(GBT_ERROR_ARGUMENT,
                    "the checkpoint in %s is of a training that differs in %s; undo that change to "
                    "resume, or name another folder to start again",
                    folder, changed);
    const bool fits = sections[MARGINS].end - sections[MARGINS].at == margin_bytes(&loop->run);
    return fits ? GBT_OK : refuse_content(loop);
}

/* The first rank's room for a round serves here too, and it frees what a failure leaves there. */
static gbt_status replay_round(trainer *loop, byte_reader *in) {
    rank *leader = &loop->ranks[0];
    for (int64_t t = 0; t < leader->tree_count; t++)
        TRY(tree_take(in, &leader->job, (int32_t)(t / loop->grown.parallel_trees),
                      &leader->trees[t]));
    for (int32_t i = 0; i < loop->run.scores.count; i++)
        leader->scores[i] = double_from_bits((uint64_t)take_number(in, INT64_MIN, INT64_MAX));
    if (in->failed)
        return refuse_content(loop);
    TRY(trainer_replay(loop));
    return trainer_share_stop(loop);
}

/* Dropout walks the saved trees, in room that a device with less memory makes for smaller ones. */
static gbt_status check_room(const trainer *loop) {
    const model *grown = &loop->grown;
    const int32_t most = loop->ranks[0].job.most_nodes;
    const int64_t first = loop->run.first_round * model_round_trees(grown);
    for (int64_t t = first; uses_dropout(settings_in(loop)) && t < grown->tree_count; t++)
        if (grown->trees[t].node_count > most)
            return FAIL(GBT_ERROR_MEMORY,
                        "the checkpoint in %s has a tree of %d nodes, and there is memory for %d; "
                        "resume with more memory",
                        settings_in(loop)->checkpoint, grown->trees[t].node_count, most);
    return GBT_OK;
}

static gbt_status resume_from(checkpoints *self, trainer *loop) {
    const params *settings = settings_in(loop);
    byte_reader sections[SECTIONS];
    int32_t rounds;
    checkpoint_sections(self->loaded, self->loaded_size, sections, SECTIONS);
    TRY(check_sections(self, loop, sections, &rounds));
    char line[MESSAGE_SIZE];
    const int32_t used = min_i32(rounds, settings->num_round);
    (void)snprintf(line, sizeof line, "resuming from %s after %d round%s", settings->checkpoint,
                   used, used == 1 ? "" : "s");
    note(loop->run.request, line);
    byte_reader in = sections[ROUNDS];
    while (loop->rounds < rounds && !trainer_is_done(loop))
        TRY(replay_round(loop, &in));
    if (trainer_is_done(loop))
        return GBT_OK;
    TRY(check_room(loop));
    put_items(&self->rounds, sections[ROUNDS].at, in.at - sections[ROUNDS].at, 1);
    return trainer_visit(loop, copy_margins, &(margin_copy){.restored = sections[MARGINS].at});
}

static gbt_status load_latest(checkpoints *self, const train_request *request) {
    TRY(checkpoint_folder_open(&self->folder, request->params->checkpoint));
    string_list notes = {0};
    const gbt_status status =
        checkpoint_folder_load(&self->folder, &self->loaded, &self->loaded_size, &notes);
    for (int64_t i = 0; status == GBT_OK && i < notes.count; i++)
        note(request, notes.items[i]);
    string_list_free(&notes);
    return status;
}

static bool has_format_1(const checkpoints *self) {
    byte_reader header;
    if (self->loaded_size == 0)
        return false;
    checkpoint_sections(self->loaded, self->loaded_size, &header, 1);
    return take_number(&header, 1, INT64_MAX) == 1;
}

/* A training that uses the folder will report its faults. */
gbt_status checkpoints_peek(const params *settings, bool *format_1) {
    checkpoints seen = {.folder.path = settings->checkpoint};
    string_list notes = {0};
    gbt_status status = GBT_OK;
    if (settings->checkpoint && worker_rank(settings->cluster) == 0)
        status = checkpoint_folder_load(&seen.folder, &seen.loaded, &seen.loaded_size, &notes);
    *format_1 = status == GBT_OK && has_format_1(&seen);
    string_list_free(&notes);
    memory_free(seen.loaded);
    return status == GBT_ERROR_MEMORY ? status
                                      : comm_any(settings->cluster, format_1, "choosing the cuts");
}

gbt_status checkpoints_open(checkpoints *self, train_request *request) {
    if (request->params->checkpoint && worker_rank(request->params->cluster) == 0)
        TRY(load_latest(self, request));
    request->format_1 |= has_format_1(self);
    /* Even without a folder, as the workers have yet to compare their parameters. */
    return comm_any(request->params->cluster, &request->format_1, "comparing parameters");
}

gbt_status checkpoints_resume(checkpoints *self, trainer *loop) {
    communicator *cluster = settings_in(loop)->cluster;
    const char *step = "loading a checkpoint";
    if (!settings_in(loop)->checkpoint)
        return GBT_OK;
    TRY(fingerprint_put(loop, &self->fingerprint));
    TRY(comm_broadcast(cluster, &self->loaded_size, sizeof self->loaded_size, step));
    if (!self->loaded && !(self->loaded = ALLOCATE(char, self->loaded_size)))
        return OUT_OF_MEMORY();
    TRY(comm_broadcast(cluster, self->loaded, (size_t)self->loaded_size, step));
    if (self->loaded_size > 0)
        TRY(resume_from(self, loop));
    memory_free(self->loaded);
    self->loaded = NULL;
    self->saved_at = clock_seconds();
    return GBT_OK;
}
