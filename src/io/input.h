/* An open text file: its bytes, and the earliest fault that anyone has found in it. */
#ifndef GBT_IO_INPUT_H
#define GBT_IO_INPUT_H

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "io/text.h"

/* Bytes are copied, not mapped, so a file that shrinks is an error and never a signal. Between
 * input_open and input_close every function is thread-safe. */
typedef struct input {
    const char *path; /* borrowed */
    int descriptor;
    char *streamed; /* all of a pipe, which can be read only once; NULL for a regular file */
    int64_t size;
    int64_t start; /* where the text begins, after any byte-order mark */
    struct timespec modified;

    pthread_mutex_t lock;
    atomic_llong fault_line; /* INT64_MAX if there is no fault */
    char fault[MESSAGE_SIZE];
} input;

/* Refuses what isn't one plain file of UTF-8. The caller closes `self`, even after a failure. */
gbt_status input_open(input *self, const char *path);
void input_close(input *self);

/* Reusable memory for a part of a file. Start from {0}, and free `bytes`. */
typedef struct text_buffer {
    char *bytes;
    int64_t capacity;
} text_buffer;

/* Reads `length` bytes from `offset`, and pads them. */
gbt_status input_read(const input *self, int64_t offset, int64_t length, text_buffer *buffer);

/* Reports the first NUL or invalid UTF-8 in `text`, which begins on `line`, and overwrites all of
 * them, so that the code that follows sees valid text only. */
void input_scrub(input *self, char *text, int64_t length, int64_t line);

/* Keeps this message if no earlier or equal line has one. Readers go on after a fault, because some
 * faults, such as text in a numeric column, show only when the whole file is known. */
void input_fault(input *self, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails if the file has changed since it was opened, or else with its earliest fault. */
gbt_status input_verdict(const input *self);

/* return INPUT_FAIL(file, line, "what, and how to mend it"); when reading can't go on. */
#define INPUT_FAIL(self, ...)                                                                      \
    (input_fault(self, __VA_ARGS__), (void)input_verdict(self), GBT_ERROR_DATA)

/* The failure for a file that isn't what it was a moment ago. */
#define INPUT_CHANGED(self)                                                                        \
    FAIL(GBT_ERROR_IO, "%s: the file changed while it was read; try again once it is complete",    \
         (self)->path)

#endif
