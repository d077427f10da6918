/* Atomic replacement of files. */
#include "io/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/write_signals.h"

enum { MAX_LINKS = 40, DESCRIPTOR_PATH_SIZE = 32 };

static gbt_status cannot_write(const char *name, int error) {
    return FAIL(GBT_ERROR_IO, "can't write %s: %s", name, strerror(error));
}

/* Writes the path of `name` in the folder of `path`; false if that is too long. */
static bool beside(const char *path, const char *name, char result[PATH_MAX]) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    size_t folder = slash ? (size_t)(slash - path) + 1 : 0, size = strlen(name) + 1;
    if (folder + size > PATH_MAX)
        return false;
    memmove(result, path, folder);
    memcpy(result + folder, name, size);
    return true;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The N of a path such as /dev/fd/N, or -1. */
static int descriptor_named(const char *path) {
    const char *name = basename(path);
    char folder[PATH_MAX];
    struct stat given, own;
    const size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > 9 || name[digits] || !beside(path, ".", folder) ||
        stat(folder, &given) != 0 || stat("/proc/self/fd", &own) != 0)
        return -1;
    return is_same_file(&given, &own) ? (int)strtol(name, NULL, 10) : -1;
}

/* Unlike realpath, this also follows a link to a file that doesn't exist yet. It stops at the name
 * of a descriptor. */
static gbt_status follow_links(output_file *self) {
    memcpy(self->target, self->name, sizeof self->target);
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(self->target, next, sizeof next - 1);
        if (length < 0 || descriptor_named(self->target) >= 0)
            return GBT_OK;
        next[length] = '\0';
        if (!beside(self->target, next, self->target))
            return cannot_write(self->name, ENAMETOOLONG);
    }
    return cannot_write(self->name, ELOOP);
}

static void path_of_descriptor(const output_file *self, char path[DESCRIPTOR_PATH_SIZE]) {
    snprintf(path, DESCRIPTOR_PATH_SIZE, "/proc/self/fd/%d", self->descriptor);
}

/* Gives a temporary name to the open file, or if there is none, to a new one. mkstemp would ignore
 * the umask. */
static gbt_status name_temporary(output_file *self) {
    static atomic_uint serial;
    char name[64], path[PATH_MAX], open_file[DESCRIPTOR_PATH_SIZE];
    path_of_descriptor(self, open_file);
    int result;
    do {
        snprintf(name, sizeof name, ".gbt-%ld-%u.tmp", (long)getpid(), serial++);
        if (!beside(self->target, name, path))
            return cannot_write(self->name, ENAMETOOLONG);
        if (self->nameless)
            result = linkat(AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
        else
            result = self->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (result < 0 && errno == EEXIST);
    if (result < 0)
        return cannot_write(self->name, errno);
    memcpy(self->temporary, path, strlen(path) + 1);
    return GBT_OK;
}

/* A file without a name leaves nothing behind when the process is killed. NFS has none such, and
 * naming it later takes /proc. */
static bool open_nameless(output_file *self) {
    char folder[PATH_MAX], open_file[DESCRIPTOR_PATH_SIZE];
    if (!beside(self->target, ".", folder))
        return false;
    self->descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    path_of_descriptor(self, open_file);
    self->nameless = self->descriptor >= 0 && access(open_file, F_OK) == 0;
    if (!self->nameless)
        output_file_close(self);
    return self->nameless;
}

/* Whether the new file could be given the owner of the old one. Some file systems have no modes. */
static bool take_over(int descriptor, const struct stat *old) {
    struct stat made;
    (void)fchmod(descriptor, old->st_mode & 0777);
    return fstat(descriptor, &made) == 0 &&
           ((made.st_uid == old->st_uid && made.st_gid == old->st_gid) ||
            fchown(descriptor, old->st_uid, old->st_gid) == 0);
}

/* `old` is the file to replace, or NULL. */
static gbt_status create_temporary(output_file *self, const struct stat *old) {
    TRY(output_check_ending(self->name));
    if (old && access(self->target, W_OK) != 0)
        return cannot_write(self->name, errno);
    const gbt_status status = open_nameless(self) ? GBT_OK : name_temporary(self);
    if (!old)
        return status;
    self->overwrites = status != GBT_OK || !take_over(self->descriptor, old);
    return status == GBT_OK ? GBT_OK : scratch_open(&self->descriptor);
}

static bool is_writable(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

/* The standard stream that leads to this file, or -1. */
static int standard_stream(const struct stat *file) {
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat other;
        if (fstat(stream, &other) == 0 && is_same_file(&other, file) && is_writable(stream))
            return stream;
    }
    return -1;
}

/* Writing through a descriptor keeps its position, and whether it appends. */
static gbt_status open_descriptor(output_file *self, int given) {
    if (!is_writable(given))
        return cannot_write(self->name, EBADF);
    self->descriptor = fcntl(given, F_DUPFD_CLOEXEC, 0);
    return self->descriptor >= 0 ? GBT_OK : cannot_write(self->name, errno);
}

static gbt_status open_output(output_file *self, const char *path, bool only_checking) {
    *self = (output_file){.descriptor = -1};
    if (!path[0])
        return FAIL(GBT_ERROR_ARGUMENT, "the name of an output file is empty");
    if (snprintf(self->name, sizeof self->name, "%s", path) >= PATH_MAX)
        return cannot_write(path, ENAMETOOLONG);
    TRY(follow_links(self));
    if (descriptor_named(self->target) >= 0)
        return open_descriptor(self, descriptor_named(self->target));
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? create_temporary(self, NULL) : cannot_write(path, errno);
    if (S_ISDIR(old.st_mode))
        return cannot_write(path, EISDIR);
    if (standard_stream(&old) >= 0)
        return open_descriptor(self, standard_stream(&old));
    if (S_ISREG(old.st_mode))
        return create_temporary(self, &old);
    if (only_checking) /* opening and closing a pipe would end its reader */
        return access(path, W_OK) == 0 ? GBT_OK : cannot_write(path, errno);
    self->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return self->descriptor >= 0 ? GBT_OK : cannot_write(path, errno);
}

gbt_status output_file_open(output_file *self, const char *path) {
    TRY(open_output(self, path, false));
    self->descriptor = descriptor_beyond_streams(self->descriptor);
    return self->descriptor >= 0 ? GBT_OK : cannot_write(path, errno);
}

gbt_status output_file_check(const char *path) {
    output_file file;
    gbt_status status = open_output(&file, path, true);
    output_file_close(&file);
    return status;
}

/* Gives an errno, or 0. A descriptor that was handed over may be one that doesn't block. */
static int write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const sigset_t mask = write_signals_hold();
        const ssize_t written = write(descriptor, bytes + done, size - done);
        write_signals_release(&mask);
        if (written < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

gbt_status output_file_write(output_file *self, const void *bytes, size_t size) {
    const int error = write_all(self->descriptor, bytes, size);
    self->failed |= error != 0;
    return error ? cannot_write(self->name, error) : GBT_OK;
}

/* Room is taken first, so that a full disk leaves the old content. Gives an errno, or 0. */
static int copy_over(int from, int to) {
    const off_t size = lseek(from, 0, SEEK_END);
    if (size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        return errno;
    char bytes[1 << 15];
    for (off_t done = 0; done < size; done += (off_t)sizeof bytes) {
        const int64_t count = min_i64(sizeof bytes, size - done);
        const int error = scratch_read(from, done, bytes, count) == GBT_OK
                              ? write_all(to, bytes, (size_t)count)
                              : EIO;
        if (error)
            return error;
    }
    return size >= 0 && ftruncate(to, size) == 0 && fsync(to) == 0 ? 0 : errno;
}

static gbt_status overwrite_target(const output_file *self) {
    const int target = descriptor_beyond_streams(open(self->target, O_WRONLY | O_CLOEXEC));
    if (target < 0)
        return cannot_write(self->name, errno);
    const int error = copy_over(self->descriptor, target);
    close(target);
    return error ? cannot_write(self->name, error) : GBT_OK;
}

/* Makes a new name last. A folder that can't be read, or has no such call, is left as it is. */
static gbt_status sync_folder(const output_file *self) {
    char path[PATH_MAX];
    const int folder =
        beside(self->target, ".", path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0)
        return GBT_OK;
    const bool failed = fsync(folder) != 0 && errno == EIO;
    close(folder);
    return failed ? cannot_write(self->name, EIO) : GBT_OK;
}

/* A file that is mounted by itself gives EBUSY, and another's in a sticky folder EPERM. */
static gbt_status replace_target(output_file *self) {
    if (fsync(self->descriptor) != 0)
        return cannot_write(self->name, errno);
    if (self->nameless)
        TRY(name_temporary(self));
    if (rename(self->temporary, self->target) == 0) {
        self->temporary[0] = '\0';
        return sync_folder(self);
    }
    const int error = errno;
    const bool stays = error == EBUSY || error == EPERM || error == EACCES || error == EXDEV;
    return stays ? overwrite_target(self) : cannot_write(self->name, error);
}

gbt_status output_file_commit(output_file *self) {
    if (self->failed)
        return FAIL(GBT_ERROR_IO, "can't finish %s: an earlier write failed", self->name);
    self->failed = true;
    if (self->overwrites)
        TRY(overwrite_target(self));
    else if (self->nameless || self->temporary[0])
        TRY(replace_target(self));
    const int closed = close(self->descriptor), error = errno;
    self->descriptor = -1;
    output_file_close(self);
    return closed == 0 ? GBT_OK : cannot_write(self->name, error);
}

void output_file_close(output_file *self) {
    if (self->descriptor >= 0)
        close(self->descriptor);
    if (self->temporary[0])
        unlink(self->temporary);
    self->descriptor = -1;
    self->temporary[0] = '\0';
}
