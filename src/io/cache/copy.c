/* Gives a cache's bytes where no other process can change them. A mapping of the file itself would
 * show what is written to it later, and raise SIGBUS once it is cut short. */
#include "io/cache/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/source/stamp.h"

static gbt_status refuse(const cache_copy *self, const char *verb) {
    char text[128];
    return FAIL(GBT_ERROR_IO, "%s: can't be %s: %s", self->path, verb,
                strerror_r(errno, text, sizeof text));
}

/* The superuser may write whatever the mode says. */
static bool is_protected(const char *path, const struct stat *file) {
    return !(file->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) &&
           faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0;
}

/* Only what is fetched takes room. A worker that fetches a part would waste most of a huge page. */
static void *map_memory(const cache_copy *self, bool whole) {
    void *mapping = mmap(NULL, (size_t)self->size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping != MAP_FAILED)
        (void)madvise(mapping, (size_t)self->size, whole ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return mapping;
}

gbt_status cache_copy_open(cache_copy *self, const char *path, int64_t most_in_memory, bool whole) {
    *self = (cache_copy){path, open(path, O_RDONLY | O_CLOEXEC), .twin = -1};
    struct stat file;
    if (self->original < 0 || fstat(self->original, &file) != 0)
        return refuse(self, "read");
    self->size = max_i64(file.st_size, 1);
    const bool copied = !is_protected(path, &file);
    void *mapping = copied && self->size <= most_in_memory ? map_memory(self, whole) : MAP_FAILED;
    self->in_memory = mapping != MAP_FAILED;
    if (copied && !self->in_memory)
        TRY(scratch_open(&self->twin));
    if (!self->in_memory)
        mapping = mmap(NULL, (size_t)self->size, PROT_READ, MAP_SHARED,
                       copied ? self->twin : self->original, 0);
    if (mapping == MAP_FAILED)
        return refuse(self, "mapped");
    self->bytes = mapping;
    return GBT_OK;
}

static gbt_status read_original(const cache_copy *self, int64_t offset, int64_t bytes, char *to) {
    const int64_t got = read_at(self->original, offset, to, bytes);
    return got < 0       ? refuse(self, "read")
           : got < bytes ? FAIL(GBT_ERROR_IO, "%s: " FILE_CHANGED, self->path)
                         : GBT_OK;
}

gbt_status cache_copy_fetch(const cache_copy *self, int64_t offset, int64_t bytes) {
    if (self->in_memory)
        return read_original(self, offset, bytes, self->bytes + offset);
    char passing[1 << 16];
    for (int64_t done = 0; self->twin >= 0 && done < bytes; done += sizeof passing) {
        const int64_t part = min_i64(bytes - done, sizeof passing);
        TRY(read_original(self, offset + done, part, passing));
        TRY(scratch_write(self->twin, offset + done, passing, part));
    }
    return GBT_OK;
}

void cache_copy_page_out(const cache_copy *self, int64_t offset, int64_t bytes) {
    if (!self->in_memory)
        memory_page_out(self->bytes + offset, bytes);
}

void cache_copy_close(cache_copy *self) {
    if (self->original >= 0)
        (void)close(self->original);
    if (self->twin >= 0)
        (void)close(self->twin);
}
