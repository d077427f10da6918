/* Locks a folder of checkpoints, finds, adds and prunes its files, and checks their frames. */
#include "boost/checkpoint/checkpoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "io/output/output_file.h"

#define PREFIX "gbt-"
#define LOCK_NAME "gbt.lock"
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

static int lock_by_fcntl(int file, short type) {
    return fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = type});
}

/* A file system may lack flock, or as Lustre is often mounted, have no locks at all. */
static bool is_locked_by_another(int file) {
    if (flock(file, LOCK_EX | LOCK_NB) == 0)
        return false;
    return errno == EWOULDBLOCK || (lock_by_fcntl(file, F_WRLCK) != 0 && errno == EAGAIN);
}

/* The system drops the lock however the process ends. It is on a file, as NFS locks no folder. */
gbt_status checkpoint_folder_open(checkpoint_folder *self, const char *path) {
    file_path lock;
    TRY(make_folders(path));
    (void)snprintf(lock.text, sizeof lock.text, "%s/" LOCK_NAME, path);
    self->lock = descriptor_beyond_streams(open(lock.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (self->lock < 0)
        return cannot_use(path, errno);
    self->path = path;
    if (!is_locked_by_another(self->lock))
        return output_file_check(path_of(self, 0).text);
    return FAIL(GBT_ERROR_IO,
                "another job is keeping its checkpoints in %s; wait until it has ended, or name "
                "another folder",
                path);
}

/* A child that the caller has forked would keep the lock if the file were only closed. */
void checkpoint_folder_close(checkpoint_folder *self) {
    if (self->path) {
        if (flock(self->lock, LOCK_UN) != 0)
            (void)lock_by_fcntl(self->lock, F_UNLCK);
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

static bool is_whole(const char *bytes, int64_t size) {
    byte_reader in = {bytes, bytes + size, false};
    uint64_t digest = 0;
    for (int64_t left = take_header(&in); left > 0 && !in.failed; left--) {
        XXH3_state_t checksum = {0};
        (void)XXH3_64bits_reset_withSeed(&checksum, digest);
        for (byte_reader section = take_section(&in); section.at < section.end;) {
            const int64_t count = min_i64(section.end - section.at, CHECKPOINT_PIECE);
            (void)XXH3_64bits_update(&checksum, take_items(&section, count, 1), (size_t)count);
            memory_set_aside(bytes);
        }
        digest = XXH3_64bits_digest(&checksum);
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

/* A file that is being written. */
typedef struct frame {
    XXH3_state_t checksum; /* of the sections so far, as digest_bytes would give it */
    output_file file;
    bool in_section;
} frame;

static gbt_status add_to_section(void *context, const void *bytes, size_t size) {
    frame *self = context;
    (void)XXH3_64bits_update(&self->checksum, bytes, size);
    return output_file_write(&self->file, bytes, size);
}

/* Adds bytes that belong to no section. */
static void add_to_frame(byte_buffer *out, const void *bytes, size_t size) {
    if (out->status == GBT_OK)
        out->status = output_file_write(&((frame *)out->context)->file, bytes, size);
}

static uint64_t end_section(byte_buffer *out) {
    const frame *self = out->context;
    if (!self->in_section)
        return 0;
    buffer_flush(out);
    return XXH3_64bits_digest(&self->checksum);
}

void checkpoint_start_section(byte_buffer *out, int64_t size) {
    frame *self = out->context;
    if (out->status != GBT_OK)
        return;
    (void)XXH3_64bits_reset_withSeed(&self->checksum, end_section(out));
    self->in_section = true;
    add_to_frame(out, &size, sizeof size);
}

void checkpoint_put_section(byte_buffer *out, const void *bytes, int64_t size) {
    checkpoint_start_section(out, size);
    put_items(out, bytes, size, 1);
}

static gbt_status write_file(const char *path, int64_t count, section_writer *write,
                             void *context) {
    frame self = {0};
    byte_buffer out = {
        .sink = add_to_section, .context = &self, .status = output_file_open(&self.file, path)};
    add_to_frame(&out, magic, sizeof magic);
    add_to_frame(&out, &count, sizeof count);
    write(&out, context);
    const uint64_t digest = end_section(&out);
    add_to_frame(&out, &digest, sizeof digest);
    const gbt_status status = out.status == GBT_OK ? output_file_commit(&self.file) : out.status;
    output_file_close(&self.file);
    memory_free(out.bytes);
    return status;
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

gbt_status checkpoint_allocate(const params *settings, int64_t size, char **bytes) {
    if (!settings->max_memory || size <= CHECKPOINT_PIECE)
        return (*bytes = ALLOCATE(char, size)) ? GBT_OK : OUT_OF_MEMORY();
    TRY(scratch_map(size, (void **)bytes));
    memory_advise(*bytes, size, MADV_RANDOM); /* or a fault may bring in megabytes */
    return GBT_OK;
}

static gbt_status read_file(const char *path, const params *settings, char **bytes, int64_t *size) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return FAIL(GBT_ERROR_IO, "can't read %s: %s", path, strerror(errno));
    memory_free(*bytes);
    const gbt_status status = checkpoint_allocate(settings, facts.st_size, bytes);
    for (*size = 0; status == GBT_OK && *size < facts.st_size && !feof(file) && !ferror(file);) {
        const int64_t count = min_i64(facts.st_size - *size, CHECKPOINT_PIECE);
        *size += (int64_t)fread(*bytes + *size, 1, (size_t)count, file);
        memory_set_aside(*bytes);
    }
    const int error = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (error)
        return FAIL(GBT_ERROR_IO, "can't read %s: %s", path, strerror(error));
    return status;
}

gbt_status checkpoint_folder_load(checkpoint_folder *self, const params *settings, char **bytes,
                                  int64_t *size, string_list *notes) {
    int64_t number = INT64_MAX, damaged = 0;
    TRY(step_down(self, &number));
    while (number > 0) {
        const file_path path = path_of(self, number);
        TRY(read_file(path.text, settings, bytes, size));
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

/* A file that stays by mistake does no harm. */
static void remove_all_but(const checkpoint_folder *self, int64_t newest, int64_t before) {
    DIR *listing = opendir(self->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const int64_t number = number_of(entry->d_name);
        if (number > 0 && number != newest && number != before)
            (void)unlinkat(dirfd(listing), entry->d_name, 0);
    }
    (void)closedir(listing);
}

gbt_status checkpoint_folder_save(checkpoint_folder *self, int64_t number, int32_t count,
                                  section_writer *write, void *context) {
    TRY(write_file(path_of(self, number).text, count, write, context));
    remove_all_but(self, number, self->latest);
    self->latest = number;
    return GBT_OK;
}

/* NFS keeps a file that is open under another name, so the folder can only go after closing. */
void checkpoint_folder_remove(const char *path) {
    checkpoint_folder self = {0};
    file_path lock;
    const bool owned = checkpoint_folder_open(&self, path) == GBT_OK;
    (void)snprintf(lock.text, sizeof lock.text, "%s/" LOCK_NAME, path);
    if (owned) {
        remove_all_but(&self, 0, 0);
        (void)unlink(lock.text);
    }
    checkpoint_folder_close(&self);
    (void)rmdir(path);
}
