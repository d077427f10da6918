/* Opening and reading a text file, and keeping its earliest fault. */
#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static gbt_status system_failure(const input *self) {
    char text[128];
    bool pattern = errno == ENOENT && strpbrk(self->path, "*?[");
    return FAIL(GBT_ERROR_IO, "%s: can't be read: %s%s", self->path,
                strerror_r(errno, text, sizeof text),
                pattern ? "; patterns aren't expanded, so join the files into one" : "");
}

static gbt_status read_stream(input *self) {
    enum { LEAST_READ = 1 << 16 };
    int64_t capacity = 0;
    for (self->size = 0;;) {
        TRY(RESERVE(self->streamed, capacity, self->size + LEAST_READ));
        ssize_t got =
            read(self->descriptor, self->streamed + self->size, (size_t)(capacity - self->size));
        if (got == 0)
            return GBT_OK;
        if (got < 0 && errno != EINTR)
            return system_failure(self);
        self->size += max_i64(got, 0);
    }
}

static gbt_status copy_bytes(const input *self, int64_t offset, int64_t length, char *bytes) {
    if (self->streamed) {
        memcpy(bytes, self->streamed + offset, (size_t)length);
        return GBT_OK;
    }
    for (int64_t done = 0; done < length;) {
        ssize_t got = pread(self->descriptor, bytes + done, (size_t)(length - done), offset + done);
        if (got == 0)
            return INPUT_CHANGED(self);
        if (got < 0 && errno != EINTR)
            return system_failure(self);
        done += max_i64(got, 0);
    }
    return GBT_OK;
}

static gbt_status check_signature(input *self) {
    static const struct {
        const char *bytes, *complaint;
    } signatures[] = {
        {"\x1F\x8B", "is compressed with gzip; unpack it with gzip -d"},
        {"\x28\xB5\x2F\xFD", "is compressed with zstd; unpack it with zstd -d"},
        {"\xFD\x37\x7A\x58", "is compressed with xz; unpack it with xz -d"},
        {"PK\x03\x04", "is a zip archive or a workbook; unpack it, or save it as CSV"},
        {"\xFF\xFE", "is UTF-16; save it as UTF-8"},
        {"\xFE\xFF", "is UTF-16; save it as UTF-8"},
    };
    char first[4] = {0};
    TRY(copy_bytes(self, 0, min_i64(self->size, sizeof first), first));
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(first, signatures[i].bytes, strlen(signatures[i].bytes)) == 0)
            return INPUT_FAIL(self, 1, "the file %s", signatures[i].complaint);
    self->start = memcmp(first, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return GBT_OK;
}

gbt_status input_open(input *self, const char *path) {
    *self = (input){.path = path, .lock = PTHREAD_MUTEX_INITIALIZER, .fault_line = INT64_MAX};
    self->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (self->descriptor < 0 || fstat(self->descriptor, &status) != 0)
        return system_failure(self);
    if (S_ISDIR(status.st_mode))
        return FAIL(GBT_ERROR_IO, "%s: is a directory; name one file, or join the files into one",
                    path);
    self->size = status.st_size;
    self->modified = status.st_mtim;
    if (!S_ISREG(status.st_mode))
        TRY(read_stream(self));
    return check_signature(self);
}

void input_close(input *self) {
    if (self->descriptor >= 0)
        (void)close(self->descriptor);
    memory_free(self->streamed);
}

gbt_status input_read(const input *self, int64_t offset, int64_t length, text_buffer *buffer) {
    TRY(RESERVE(buffer->bytes, buffer->capacity, length + TEXT_PADDING));
    memset(buffer->bytes + length, '\n', TEXT_PADDING);
    return copy_bytes(self, offset, length, buffer->bytes);
}

void input_scrub(input *self, char *text, int64_t length, int64_t line) {
    const char *end = text + length, *bad = find_invalid_text((span){text, end});
    if (bad == end)
        return;
    line += count_line_ends((span){text, bad});
    if (*bad)
        input_fault(self, line, "byte 0x%02X isn't UTF-8; save the file as UTF-8", (uint8_t)*bad);
    else
        input_fault(self, line,
                    "a NUL byte, as in UTF-16 or a binary file; save the file as UTF-8 text");
    for (; bad < end; bad = find_invalid_text((span){bad + 1, end}))
        text[bad - text] = '_';
}

void input_fault(input *self, int64_t line, const char *format, ...) {
    if (line >= self->fault_line)
        return;
    pthread_mutex_lock(&self->lock);
    if (line < self->fault_line) {
        self->fault_line = line;
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(self->fault, sizeof self->fault, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&self->lock);
}

static bool has_changed(const input *self) {
    struct stat status;
    return !self->streamed &&
           (fstat(self->descriptor, &status) != 0 || status.st_size != self->size ||
            status.st_mtim.tv_sec != self->modified.tv_sec ||
            status.st_mtim.tv_nsec != self->modified.tv_nsec);
}

gbt_status input_verdict(const input *self) {
    long long line = self->fault_line;
    if (has_changed(self))
        return INPUT_CHANGED(self);
    return line == INT64_MAX ? GBT_OK
                             : FAIL(GBT_ERROR_DATA, "%s:%lld: %s", self->path, line, self->fault);
}
