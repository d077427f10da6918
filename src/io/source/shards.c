/* Opens and reads the files of an input, with few descriptors however many they are. */
#include "io/source/shards.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEPT_OPEN = 16 };

const char *shard_name(const shard *self) {
    return strcmp(self->path, "-") == 0 ? "stdin" : self->path;
}

gbt_status shard_changed(const shard *self) {
    return FAIL(GBT_ERROR_IO, "%s: " FILE_CHANGED, shard_name(self));
}

static gbt_status describe_file(shard *self) {
    struct stat status = {0};
    if (!path_is_stdin(self->path) && stat(self->path, &status) != 0)
        return path_unreadable(self->path);
    self->stream = !S_ISREG(status.st_mode);
    self->size = self->file_size = self->stream ? 0 : status.st_size;
    self->stamp = stamp_of(&status);
    for (side_kind kind = 0; kind < SIDE_KINDS; kind++)
        TRY(path_find_side(self->path, kind, &self->side[kind]));
    return GBT_OK;
}

gbt_status shards_list(const char *path, shard_set **made) {
    shard_set *self = *made = ALLOCATE_ZEROED(shard_set, 1);
    if (!self)
        return OUT_OF_MEMORY();
    self->folder = open(".", O_PATH | O_CLOEXEC); /* absolute paths do without */
    for (int i = 0; i < MOST_SPOOLS; i++)
        self->spools[i].descriptor = -1;
    TRY(path_expand(path, &self->paths));
    if (self->paths.count > MAX_SHARDS)
        return FAIL(GBT_ERROR_DATA, "%s: more than %d files; join some", path, MAX_SHARDS);
    TRY(path_refuse_copies(&self->paths));
    self->items = ALLOCATE(shard, self->paths.count);
    if (!self->items)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < self->paths.count; i++) {
        self->items[self->count++] = (shard){.path = self->paths.items[i], .descriptor = -1};
        TRY(describe_file(&self->items[i]));
    }
    return GBT_OK;
}

static void close_if_open(int descriptor) {
    if (descriptor >= 0)
        (void)close(descriptor);
}

void shards_free(shard_set *self) {
    if (!self)
        return;
    for (shard *item = self->items; item && item < self->items + self->count; item++) {
        if (!item->spooled)
            close_if_open(item->descriptor);
        for (side_kind kind = 0; kind < SIDE_KINDS; kind++)
            memory_free(item->side[kind]);
    }
    for (int i = 0; i < MOST_SPOOLS; i++)
        close_if_open(self->spools[i].descriptor);
    close_if_open(self->folder);
    string_list_free(&self->paths);
    memory_free(self->items);
    memory_free(self);
}

static gbt_status open_file(const shard_set *self, const shard *file, int *descriptor) {
    *descriptor = path_is_stdin(file->path)
                      ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : openat(self->folder, file->path, O_RDONLY | O_CLOEXEC);
    return *descriptor >= 0 ? GBT_OK : path_unreadable(shard_name(file));
}

static gbt_status check_unchanged(const shard_set *self, const shard *file, int descriptor) {
    return file->stream || stamp_holds(file->stamp, descriptor, self->has_checksums)
               ? GBT_OK
               : shard_changed(file);
}

static gbt_status copy_bytes(const shard_set *self, const shard *file, int descriptor,
                             int64_t offset, int64_t length, char *bytes) {
    const int64_t got = read_at(descriptor, offset, bytes, length);
    if (got < 0)
        return path_unreadable(file->path);
    return got < length ? shard_changed(file) : check_unchanged(self, file, descriptor);
}

static gbt_status read_bytes(const shard_set *self, const shard *file, int64_t offset,
                             int64_t length, char *bytes) {
    if (file->spooled)
        return scratch_read(file->descriptor, file->base + offset, bytes, length);
    if (file->descriptor >= 0)
        return copy_bytes(self, file, file->descriptor, offset, length, bytes);
    int descriptor;
    TRY(open_file(self, file, &descriptor));
    gbt_status status = copy_bytes(self, file, descriptor, offset, length, bytes);
    (void)close(descriptor);
    return status;
}

gbt_status shards_read(const shard_set *self, int32_t which, int64_t offset, int64_t length,
                       byte_buffer *buffer) {
    TRY(RESERVE(buffer->bytes, buffer->capacity, length + TEXT_PADDING));
    memset(buffer->bytes + length, '\n', TEXT_PADDING);
    return read_bytes(self, &self->items[which], offset, length, buffer->bytes);
}

gbt_status shards_are_packed(const shard_set *self, int32_t which, const char *encoding,
                             bool *packed) {
    const shard *file = &self->items[which];
    char first[SIGNATURE_BYTES];
    int64_t length = min_i64(file->file_size, SIGNATURE_BYTES);
    *packed = file->stream || encoding;
    if (*packed)
        return GBT_OK;
    TRY(read_bytes(self, file, 0, length, first));
    *packed = is_compressed(signature_of((span){first, first + length}));
    return GBT_OK;
}

typedef struct opening {
    shard_set *set;
    int32_t first;
    const char *encoding;
    meter *progress;
} opening;

static gbt_status spool_file(const opening *self, shard *file, spool *copy) {
    if (copy->descriptor < 0)
        TRY(scratch_open(&copy->descriptor));
    int descriptor;
    TRY(open_file(self->set, file, &descriptor));
    file->spooled = true;
    file->descriptor = copy->descriptor;
    file->base = copy->size;
    gbt_status status = unpack(shard_name(file), descriptor, self->encoding, copy, self->progress);
    gbt_status constancy = check_unchanged(self->set, file, descriptor);
    (void)close(descriptor);
    file->size = copy->size - file->base;
    return constancy == GBT_OK ? status : constancy;
}

static gbt_status open_shard(void *context, int64_t task, int thread) {
    const opening *self = context;
    shard *file = &self->set->items[self->first + task];
    if (file->file_size == 0 && !file->stream && path_says_compressed(file->path))
        return FAIL(GBT_ERROR_DATA,
                    "%s: the file is cut short, as even an empty archive has some bytes; copy or "
                    "compress it again",
                    file->path);
    bool packed;
    TRY(shards_are_packed(self->set, (int32_t)(self->first + task), self->encoding, &packed));
    if (packed)
        return spool_file(self, file, &self->set->spools[thread]);
    return task < MOST_KEPT_OPEN ? open_file(self->set, file, &file->descriptor) : GBT_OK;
}

gbt_status shards_open(shard_set *self, int32_t first, int32_t end, const char *encoding,
                       int threads, meter *progress) {
    int64_t bytes = 0;
    bool streams = false;
    for (int32_t which = first; which < end; which++) {
        bytes += self->items[which].file_size;
        streams |= self->items[which].stream;
    }
    meter_start(progress, GBT_UNPACKING, streams ? 0 : bytes);
    return parallel_try(min_i32(threads, MOST_SPOOLS), end - first, open_shard,
                        &(opening){self, first, encoding, progress});
}
