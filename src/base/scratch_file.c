/* Nameless temporary files. */
#include "base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/write_signals.h"

static const char *folder(void) {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/var/tmp";
}

static gbt_status refuse(int error) {
    char text[128];
    return FAIL(GBT_ERROR_IO,
                "can't keep a temporary file in %s: %s; set TMPDIR to a folder with room", folder(),
                strerror_r(error, text, sizeof text));
}

int descriptor_beyond_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;
    (void)close(descriptor);
    errno = error;
    return moved;
}

gbt_status scratch_open(int *descriptor) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/gbt-XXXXXX", folder());
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0)
        return refuse(errno);
    (void)unlink(path);
    *descriptor = descriptor_beyond_streams(*descriptor);
    return *descriptor >= 0 ? GBT_OK : refuse(errno);
}

gbt_status scratch_write(int descriptor, int64_t offset, const void *from, int64_t bytes) {
    for (int64_t done = 0; done < bytes;) {
        const sigset_t mask = write_signals_hold();
        ssize_t moved =
            pwrite(descriptor, (const char *)from + done, (size_t)(bytes - done), offset + done);
        write_signals_release(&mask);
        if (moved < 0 && errno != EINTR)
            return refuse(errno);
        done += max_i64(moved, 0);
    }
    return GBT_OK;
}

int64_t read_at(int descriptor, int64_t offset, void *to, int64_t bytes) {
    int64_t done = 0;
    for (ssize_t moved = 1; done < bytes && moved != 0; done += max_i64(moved, 0)) {
        moved = pread(descriptor, (char *)to + done, (size_t)(bytes - done), offset + done);
        if (moved < 0 && errno != EINTR)
            return -1;
    }
    return done;
}

gbt_status scratch_read(int descriptor, int64_t offset, void *to, int64_t bytes) {
    const int64_t got = read_at(descriptor, offset, to, bytes);
    return got == bytes ? GBT_OK : refuse(got < 0 ? errno : EIO);
}

gbt_status scratch_map(int64_t bytes, void **mapping) {
    int descriptor;
    *mapping = NULL;
    TRY(scratch_open(&descriptor));
    const sigset_t mask = write_signals_hold();
    int error = posix_fallocate(descriptor, 0, getpagesize() + bytes);
    write_signals_release(&mask);
    if (!error && !(*mapping = memory_map(descriptor, (size_t)getpagesize(), (size_t)bytes)))
        error = errno;
    (void)close(descriptor);
    return error ? refuse(error) : GBT_OK;
}
