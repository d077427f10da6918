/* A growing list of owned strings. Start from {0}. */
#ifndef GBT_BASE_STRING_LIST_H
#define GBT_BASE_STRING_LIST_H

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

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

#endif
