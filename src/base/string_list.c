/* A growing list of owned strings. */
#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

char *string_copy(const char *text, size_t length) {
    char *copy = ALLOCATE(char, (int64_t)length + 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

gbt_status string_list_add(string_list *list, const char *text, size_t length) {
    TRY(RESERVE(list->items, list->capacity, list->count + 1));
    char *copy = string_copy(text, length);
    if (!copy)
        return OUT_OF_MEMORY();
    list->items[list->count++] = copy;
    return GBT_OK;
}

gbt_status string_list_format(string_list *list, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return string_list_add(list, text, strlen(text));
}

gbt_status string_list_extend(string_list *list, const string_list *from) {
    for (int64_t i = 0; i < from->count; i++)
        TRY(string_list_add(list, from->items[i], strlen(from->items[i])));
    return GBT_OK;
}

void string_list_free(string_list *list) {
    for (int64_t i = 0; i < list->count; i++)
        memory_free(list->items[i]);
    memory_free(list->items);
    *list = (string_list){0};
}
