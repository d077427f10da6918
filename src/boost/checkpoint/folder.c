/* Locks a folder of checkpoints, finds, adds and prunes its files, and checks their frames. */
#include "boost/checkpoint/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output/output_file.h"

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

/* A child that the caller has forked would keep the lock if the file were only closed. */
void checkpoint_folder_close(checkpoint_folder *self) {
    if (self->path) {
        (void)flock(self->lock, LOCK_UN);
        (void)close(self->lock);
    }
    *self = (checkpoint_folder){0};
}

/* A file's frame is the same in every version: this, the sections, and their checksum. */
static const char magic[8] = "GBTCHECK";

/* Gives the number of sections. */
static int64_t take_header(byte_reader *in) {
    const char *start = take_items(in, 1, sizeof magic);
    in->failed |= !start || memcmp(start, magic, sizeof magic) != 0;
    return take_count(in, sizeof(int64_t));
}

static byte_reader take_section(byte_reader *in) {
    const int64_t size = take_count(in, 1);
    const char *start = take_items(in, size, 1);
    return start ? (byte_reader){start, start + size, false} : (byte_reader){in->at, in->at, true};
}

static size_t size_of(byte_reader section) {
    return (size_t)(section.end - section.at);
}

static bool is_whole(const char *bytes, int64_t size) {
    byte_reader in = {bytes, bytes + size, false};
    uint64_t digest = 0;
    for (int64_t left = take_header(&in); left > 0 && !in.failed; left--) {
        const byte_reader section = take_section(&in);
        digest = digest_bytes(digest, section.at, size_of(section));
    }
    const uint64_t stored = (uint64_t)take_number(&in, INT64_MIN, INT64_MAX);
    return !in.failed && in.at == in.end && stored == digest;
}

void checkpoint_sections(const char *bytes, int64_t size, byte_reader *sections, int32_t count) {
    byte_reader in = {bytes, bytes + size, false};
    const int64_t present = take_header(&in);
    for (int32_t s = 0; s < count; s++) {
        in.failed |= s >= present;
        sections[s] = take_section(&in);
    }
}

static gbt_status write_file(output_file *file, const char *path, const byte_reader *sections,
                             int64_t count) {
    uint64_t digest = 0;
    TRY(output_file_open(file, path));
    TRY(output_file_write(file, magic, sizeof magic));
    TRY(output_file_write(file, &count, sizeof count));
    for (const byte_reader *section = sections; section < sections + count; section++) {
        const uint64_t size = size_of(*section);
        TRY(output_file_write(file, &size, sizeof size));
        TRY(output_file_write(file, section->at, size));
        digest = digest_bytes(digest, section->at, size);
    }
    TRY(output_file_write(file, &digest, sizeof digest));
    return output_file_commit(file);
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
        if (is_whole(*bytes, *size))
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
    const gbt_status status = write_file(&file, path_of(self, number).text, sections, count);
    output_file_close(&file);
    TRY(status);
    remove_all_but(self, number, self->latest);
    self->latest = number;
    return GBT_OK;
}
