/* Atomic replacement of files. */
#include "io/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/source/paths.h"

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

/* Unlike realpath, this also follows a link to a file that doesn't exist yet. */
static gbt_status follow_links(output_file *self) {
    memcpy(self->target, self->name, sizeof self->target);
    for (int links = 0; links < MAX_LINKS; links++) {
        char next[PATH_MAX];
        ssize_t length = readlink(self->target, next, sizeof next - 1);
        if (length < 0)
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
            result = self->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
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
    self->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    path_of_descriptor(self, open_file);
    self->nameless = self->descriptor >= 0 && access(open_file, F_OK) == 0;
    if (!self->nameless)
        output_file_close(self);
    return self->nameless;
}

/* `old` is the file to replace, or NULL. */
static gbt_status create_temporary(output_file *self, const struct stat *old) {
    if (path_says_compressed(self->name))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "can't write %s: gbt doesn't compress; leave that ending out, or write to "
                    "/dev/stdout and compress that",
                    self->name);
    TRY(follow_links(self));
    if (old && access(self->target, W_OK) != 0)
        return cannot_write(self->name, errno);
    if (!open_nameless(self))
        TRY(name_temporary(self));
    if (old) /* some file systems have no modes */
        (void)fchmod(self->descriptor, old->st_mode & 0777);
    return GBT_OK;
}

/* The standard stream that leads to this file, or -1. Writing through it keeps its position. */
static int standard_stream(const struct stat *file) {
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat other;
        if (fstat(stream, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino)
            return stream;
    }
    return -1;
}

static gbt_status open_output(output_file *self, const char *path, bool only_checking) {
    *self = (output_file){.descriptor = -1};
    if (!path[0])
        return FAIL(GBT_ERROR_ARGUMENT, "the name of an output file is empty");
    if (snprintf(self->name, sizeof self->name, "%s", path) >= PATH_MAX)
        return cannot_write(path, ENAMETOOLONG);
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? create_temporary(self, NULL) : cannot_write(path, errno);
    if (S_ISDIR(old.st_mode))
        return cannot_write(path, EISDIR);
    int stream = standard_stream(&old);
    if (stream < 0 && S_ISREG(old.st_mode))
        return create_temporary(self, &old);
    if (only_checking) /* opening and closing a pipe would end its reader */
        return stream >= 0 || access(path, W_OK) == 0 ? GBT_OK : cannot_write(path, errno);
    self->descriptor =
        stream >= 0 ? fcntl(stream, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_CLOEXEC);
    return self->descriptor >= 0 ? GBT_OK : cannot_write(path, errno);
}

gbt_status output_file_open(output_file *self, const char *path) {
    return open_output(self, path, false);
}

gbt_status output_file_check(const char *path) {
    output_file file;
    gbt_status status = open_output(&file, path, true);
    output_file_close(&file);
    return status;
}

gbt_status output_file_write(output_file *self, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(self->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) {
            self->failed = true;
            return cannot_write(self->name, errno);
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return GBT_OK;
}

gbt_status output_file_commit(output_file *self) {
    if (self->failed)
        return FAIL(GBT_ERROR_IO, "can't finish %s: an earlier write failed", self->name);
    self->failed = (self->nameless || self->temporary[0]) && fsync(self->descriptor) != 0;
    if (self->failed)
        return cannot_write(self->name, errno);
    if (self->nameless)
        TRY(name_temporary(self));
    self->nameless = false;
    int closed = close(self->descriptor);
    self->descriptor = -1;
    if (closed != 0 || (self->temporary[0] && rename(self->temporary, self->target) != 0))
        return cannot_write(self->name, errno);
    self->temporary[0] = '\0';
    return GBT_OK;
}

void output_file_close(output_file *self) {
    if (self->descriptor >= 0)
        close(self->descriptor);
    if (self->temporary[0])
        unlink(self->temporary);
    self->descriptor = -1;
    self->temporary[0] = '\0';
}
