/* Locks a folder of checkpoints, and finds, adds and prunes its files. */
#include "boost/checkpoint/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "boost/checkpoint/frame.h"

#define PREFIX "gbt-"
#define NAME_FORMAT PREFIX "%08lld.checkpoint"

enum { NAME_SIZE = 48 };

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

static file_path path_of(const checkpoint_folder *self, int64_t number) {
    file_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/" NAME_FORMAT, self->path, (long long)number);
    return path;
}

/* 0 unless the name is exactly one that path_of makes. */
static int64_t number_of(const char *name) {
    char expected[NAME_SIZE];
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return 0;
    const long long number = strtoll(name + strlen(PREFIX), NULL, 10);
    (void)snprintf(expected, sizeof expected, NAME_FORMAT, number);
    return number > 0 && number <= INT32_MAX && strcmp(name, expected) == 0 ? number : 0;
}

static gbt_status cannot_use(const char *path, int error) {
    return FAIL(GBT_ERROR_IO, "can't keep checkpoints in %s: %s; name another folder", path,
                strerror(error));
}

/* A parent that can't be made shows when the last part can't. */
static gbt_status make_folders(const char *path) {
    file_path parent;
    if (strlen(path) + NAME_SIZE > sizeof parent.text)
        return cannot_use(path, ENAMETOOLONG);
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(parent.text, sizeof parent.text, "%.*s", (int)(slash - path), path);
        (void)mkdir(parent.text, 0777);
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? GBT_OK : cannot_use(path, errno);
}

/* The system drops the lock however the process ends. It is on a file, as NFS locks no folder. */
gbt_status checkpoint_folder_open(checkpoint_folder *self, const char *path) {
    file_path lock;
    TRY(make_folders(path));
    (void)snprintf(lock.text, sizeof lock.text, "%s/gbt.lock", path);
    self->lock = open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (self->lock < 0)
        return cannot_use(path, errno);
    self->path = path;
    if (flock(self->lock, LOCK_EX | LOCK_NB) == 0)
        return output_file_check(path_of(self, 0).text);
    if (errno != EWOULDBLOCK)
        return cannot_use(path, errno);
    return FAIL(GBT_ERROR_IO,
                "another job is keeping its checkpoints in %s; wait until it has ended, or name "
                "another folder",
                path);
}

/* A child that the host has forked would keep the lock if the file were only closed. */
void checkpoint_folder_close(checkpoint_folder *self) {
    if (self->path) {
        (void)flock(self->lock, LOCK_UN);
        (void)close(self->lock);
    }
    *self = (checkpoint_folder){0};
}

/* Lowers `number` to that of the next file, or to 0. */
static gbt_status step_down(const checkpoint_folder *self, int64_t *number) {
    DIR *listing = opendir(self->path);
    if (!listing)
        return cannot_use(self->path, errno);
    int64_t next = 0;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(listing)); errno = 0) {
        const int64_t found = number_of(entry->d_name);
        next = found < *number ? max_i64(next, found) : next;
    }
    const int error = errno;
    (void)closedir(listing);
    *number = next;
    return error ? cannot_use(self->path, error) : GBT_OK;
}

static gbt_status read_file(const char *path, char **bytes, int64_t *size) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return FAIL(GBT_ERROR_IO, "can't read %s: %s", path, strerror(errno));
    memory_free(*bytes);
    *bytes = ALLOCATE(char, facts.st_size);
    *size = *bytes ? (int64_t)fread(*bytes, 1, (size_t)facts.st_size, file) : 0;
    const int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (error)
        return FAIL(GBT_ERROR_IO, "can't read %s: %s", path, strerror(error));
    return *bytes ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status checkpoint_folder_load(checkpoint_folder *self, char **bytes, int64_t *size,
                                  string_list *notes) {
    int64_t number = INT64_MAX, damaged = 0;
    TRY(step_down(self, &number));
    while (number > 0) {
        const file_path path = path_of(self, number);
        TRY(read_file(path.text, bytes, size));
        if (checkpoint_is_whole(*bytes, *size))
            break;
        TRY(string_list_format(notes, "%s is damaged, so the checkpoint before it is used",
                               path.text));
        damaged = number;
        TRY(step_down(self, &number));
    }
    self->latest = number;
    if (number > 0 || damaged == 0)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA,
                "%s is damaged, and there is no whole checkpoint beside it; to start again, remove "
                "the " PREFIX "*.checkpoint files there, or name another folder",
                path_of(self, damaged).text);
}

/* Makes the new name last before any old one goes. A file that stays by mistake does no harm. */
static void remove_all_but(const checkpoint_folder *self, int64_t newest, int64_t before) {
    DIR *listing = opendir(self->path);
    if (!listing)
        return;
    (void)fsync(dirfd(listing));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const int64_t number = number_of(entry->d_name);
        if (number > 0 && number != newest && number != before)
            (void)unlinkat(dirfd(listing), entry->d_name, 0);
    }
    (void)closedir(listing);
}

gbt_status checkpoint_folder_save(checkpoint_folder *self, int64_t number,
                                  const byte_reader *sections, int32_t count) {
    output_file file;
    gbt_status status = output_file_open(&file, path_of(self, number).text);
    if (status == GBT_OK)
        status = checkpoint_write(&file, sections, count);
    output_file_close(&file);
    TRY(status);
    remove_all_but(self, number, self->latest);
    self->latest = number;
    return GBT_OK;
}
