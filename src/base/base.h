/* What every layer uses on the host: failures, memory, texts, bytes, threads and sorting. */
#ifndef GBT_BASE_BASE_H
#define GBT_BASE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/portable.h"
#include "gbt/memory.h"
#include "gbt/quoting.h"

/* status.c: failures: a status to return, and a message kept for the calling thread. */

enum { MESSAGE_SIZE = 2048 };

/* Sets this thread's message. The arguments may include failure_message(), to add context. Control
 * characters are spelt out. */
void set_failure_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* This thread's latest message; valid until its next failure. */
const char *failure_message(void);

/* return FAIL(GBT_ERROR_DATA, "%s:%lld: what, and how to mend it", path, line); */
#define FAIL(status, ...) (set_failure_message(__VA_ARGS__), (status))

/* The message names the limit of memory_limit.h, if that has refused a block. */
void note_out_of_memory(void);
#define OUT_OF_MEMORY() (note_out_of_memory(), GBT_ERROR_MEMORY)

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        gbt_status tried = (call);                                                                 \
        if (tried != GBT_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* memory.c: checked allocation. All of the library's host memory comes from here. */

enum { CACHE_LINE = 64 };

/* The calling program's functions; those that it leaves to us are NULL. */
extern gbt_allocator memory_hooks;

/* `count` items aligned to 64 bytes, or NULL if that overflows or can't be had. A count of zero
 * gives a valid block. Large blocks ask for huge pages. Only memory_free can free one. */
void *memory_allocate(int64_t count, size_t size);
void *memory_zeroed(int64_t count, size_t size);
void memory_free(void *block);

/* Maps a file as a block, which begins after `lead` bytes that it may overwrite; NULL sets errno.
 */
void *memory_map(int descriptor, size_t lead, size_t bytes);

/* madvise, for the pages that hold any range. */
void memory_advise(const void *start, int64_t bytes, int advice);

/* Takes the pages that hold part of a mapped file out of the process. They come back when they are
 * touched. Never for other memory, which it would clear. */
void memory_page_out(const void *start, int64_t bytes);

/* Likewise for a whole block if it is from memory_map. Any other stays as it is. */
void memory_set_aside(const void *block);

/* Says that little of a block will be touched, so that it gets small pages. */
void memory_expect_gaps(void *block, size_t bytes);

#define ALLOCATE(type, count) ((type *)memory_allocate(count, sizeof(type)))
#define ALLOCATE_ZEROED(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* A copy of `count` items, or NULL if memory ran out. */
void *memory_copy(const void *items, int64_t count, size_t size);

/* Makes room for `needed` items in a growing array, at least doubling it. `array` is the address
 * of the array's pointer. On failure the array is unchanged. */
gbt_status memory_reserve(void *array, int64_t *capacity, int64_t needed, size_t size);

#define RESERVE(array, capacity, needed)                                                           \
    memory_reserve(&(array), &(capacity), needed, sizeof(__typeof__(*(array))))

/* Blocks that are freed together. Start from {0}, allocate, then test `failed` once. */
typedef struct arena {
    void **blocks;
    int64_t count, capacity;
    int64_t asked; /* bytes, granted or not */
    bool failed;
} arena;

void *arena_allocate(arena *owner, int64_t count, size_t size, bool zeroed);
void arena_free(arena *owner);

#define ARENA_ARRAY(owner, type, count) ((type *)arena_allocate(owner, count, sizeof(type), false))
#define ARENA_ZEROED(owner, type, count) ((type *)arena_allocate(owner, count, sizeof(type), true))

/* string_list.c: a growing list of owned strings. Start from {0}. */

typedef struct string_list {
    char **items; /* [count], each ended by NUL */
    int64_t count, capacity;
} string_list;

/* A copy of `length` bytes, ended by NUL, for memory_free; NULL if memory ran out. */
char *string_copy(const char *text, size_t length);

gbt_status string_list_add(string_list *list, const char *text, size_t length);
gbt_status string_list_format(string_list *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Appends copies of all of `from`. */
gbt_status string_list_extend(string_list *list, const string_list *from);
void string_list_free(string_list *list);

/* quoting.c: users' texts for terminals, spreadsheets and shells. */

/* The bytes of the character at `at`, and its code, if it controls a terminal or the direction of
 * text; otherwise 0. */
int control_length(const char *at, const char *end, unsigned *point);

/* As gbt_quote. */
int64_t quote_text(const char *text, gbt_quoting purpose, char *buffer, int64_t capacity);

/* For advice that can be pasted. */
typedef struct shell_word {
    char text[MESSAGE_SIZE / 2];
} shell_word;

shell_word shell_word_of(const char *text);

/* bytes.c: the growing buffer of bytes, and the records that ranks and files exchange in it. Their
 * numbers are little-endian. Both ends remember a failure, so that a caller tests for it once. */

/* Start from {0}, and memory_free `bytes`. */
typedef struct byte_buffer {
    char *bytes; /* [size] */
    int64_t size, capacity;
    gbt_status status; /* of the first failure, after which the bytes mean nothing */
    /* Optional: where buffer_drain sends the bytes. */
    gbt_status (*sink)(void *context, const void *bytes, size_t size);
    void *context;
} byte_buffer;

/* Keeps `status` if it is the first failure. */
void buffer_fail(byte_buffer *self, gbt_status status);
/* Whether there is room for `more` bytes now. */
bool buffer_reserve(byte_buffer *self, int64_t more);

static inline void buffer_append(byte_buffer *self, const void *bytes, size_t size) {
    if (self->size + (int64_t)size >= self->capacity && !buffer_reserve(self, (int64_t)size + 1))
        return;
    memcpy(self->bytes + self->size, bytes, size);
    self->size += (int64_t)size;
}

/* Adds no NUL. */
static inline void buffer_add(byte_buffer *self, const char *text) {
    buffer_append(self, text, strlen(text));
}

/* Likewise, for numbers and short literals: the result is cut at MESSAGE_SIZE. */
void buffer_format(byte_buffer *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Moves the bytes to the sink, if there is one. The first waits until they are worth a write. */
void buffer_drain(byte_buffer *self);
void buffer_flush(byte_buffer *self);

void put_items(byte_buffer *self, const void *items, int64_t count, size_t size);
void put_number(byte_buffer *self, int64_t number);
/* NULL is written like the empty text. */
void put_text(byte_buffer *self, const char *text);
void put_texts(byte_buffer *self, const string_list *texts);

typedef struct byte_reader {
    const char *at, *end;
    bool failed; /* the bytes ran out, or a number was out of range */
} byte_reader;

/* The items in place, which may be unaligned; NULL after a failure. */
const void *take_items(byte_reader *self, int64_t count, size_t size);
/* `low` after a failure. */
int64_t take_number(byte_reader *self, int64_t low, int64_t high);
/* A count of items that each take at least `least_size` of the remaining bytes. */
int64_t take_count(byte_reader *self, size_t least_size);
/* In place; empty after a failure. */
const char *take_text(byte_reader *self);

/* Each of these fails only if memory runs out. `result` is the address of a pointer, which gets a
 * copy for memory_free, or NULL if the bytes ran out. */
gbt_status take_copy(byte_reader *self, int64_t count, size_t size, void *result);
gbt_status take_texts(byte_reader *self, string_list *texts);

/* Checksums, which are XXH3 and so the same in every release. */

/* `so_far` is 0, or the digest of what came before. */
uint64_t digest_bytes(uint64_t so_far, const void *bytes, size_t size);

/* parallel.c: parallel loops. */

/* `requested` if it is positive, else the default; but no more than the thread has CPUs for. */
int parallel_threads(int requested);

/* `threads`, or 1 for work of so few estimated seconds that it would be done before a team had
 * started. Such work adds up, so a thread that keeps asking soon gets its team. */
int parallel_worth(int threads, double seconds);

/* Runs tasks 0 to tasks-1, handed out in order, in IEEE's default float mode. `thread` is below
 * `threads` and indexes scratch memory. One thread or one task runs on the calling thread, and so
 * may all tasks while other jobs crowd the cores. */
typedef void parallel_task(void *context, int64_t task, int thread);
void parallel_for(int threads, int64_t tasks, parallel_task *run, void *context);

/* Likewise for tasks that can fail. Returns the status and message of the lowest failing task, so
 * the error doesn't depend on timing; tasks above it may not have run. */
typedef gbt_status fallible_task(void *context, int64_t task, int thread);
gbt_status parallel_try(int threads, int64_t tasks, fallible_task *run, void *context);

/* cores.c: the cores and the memory that this process's cgroups, of version 1 or 2, and their
 * ancestors allow it. /proc and /sys are looked for under `root`, which is "" but in tests. */

/* The lowest CPU quota, rounded up to whole cores; INT_MAX if there is none. */
int quota_cores(const char *root);

/* The lowest limit in bytes; INT64_MAX, or nearly, if there is none. */
int64_t quota_memory(const char *root);

/* That, or the machine's memory if it is less. */
int64_t usable_memory(void);

/* sort.c: stable radix sorts on 32-bit keys. `scratch` has room for `count` items. */

void sort_u32(uint32_t *items, uint32_t *scratch, int64_t count);

/* Also drops repeats, and returns how many items remain. */
int64_t sort_distinct(uint32_t *items, uint32_t *scratch, int64_t count);

/* The key is an item's high half. */
void sort_by_high_half(uint64_t *items, uint64_t *scratch, int64_t count);

/* Sorts `items`, which are positions below 2^32 in `strings`, as strcmp orders those. */
void sort_strings(const char *const *strings, uint64_t *items, uint64_t *scratch, int64_t count);

/* scratch_file.c: temporary files that have no name, so that nothing is left of them however the
 * process ends. */

/* Makes one in TMPDIR, or else in /var/tmp, which unlike /tmp is rarely memory. The caller closes
 * `descriptor`, which is -1 after a failure. */
gbt_status scratch_open(int *descriptor);

/* Moves a new descriptor away from a closed standard stream's number, to which a log may still be
 * written. Gives the descriptor to use, or -1 with errno; and leaves -1 as it is. */
int descriptor_beyond_streams(int descriptor);

/* As pread, for any file, but gives fewer `bytes` only at its end. */
int64_t read_at(int descriptor, int64_t offset, void *to, int64_t bytes);

/* Each moves all `bytes` at `offset`, and is thread-safe. */
gbt_status scratch_write(int descriptor, int64_t offset, const void *from, int64_t bytes);
gbt_status scratch_read(int descriptor, int64_t offset, void *to, int64_t bytes);

/* Maps a new one of `bytes` zeros, for memory_free. Its disk space is taken at once. */
gbt_status scratch_map(int64_t bytes, void **mapping);

#endif
