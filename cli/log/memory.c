/* Hands out the program's own memory, which is freed all at once. */
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "log/log.h"
#include "log/memory.h"

struct block {
    struct block *before;
    max_align_t bytes[];
};

static _Atomic(struct block *) latest;

void *allocate(int64_t count, size_t size) {
    struct block *block = (size_t)count <= PTRDIFF_MAX / size
                              ? calloc(1, sizeof *block + (size_t)count * size)
                              : NULL;
    if (!block) {
        fputs("gbt: out of memory\n", stderr);
        exit(FAILED);
    }
    block->before = atomic_exchange(&latest, block);
    return block->bytes;
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)size, format, arguments);
    va_end(arguments);
    return text;
}

const char *quoted(const char *text, gbt_quoting purpose) {
    const int64_t length = gbt_quote(text, purpose, NULL, 0);
    if ((size_t)length == strlen(text))
        return text;
    char *copy = allocate(length + 1, 1);
    gbt_quote(text, purpose, copy, length + 1);
    return copy;
}

void free_all(void) {
    for (struct block *block; (block = latest); free(block))
        latest = block->before;
}
