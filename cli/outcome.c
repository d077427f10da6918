/* Writes the log and errors to standard error. */
#include "outcome.h"

#include <stdarg.h>
#include <stdio.h>

static int verbosity = LOG_NORMAL;

void set_verbosity(int level) {
    verbosity = level;
}

void print_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gbt: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void log_text(log_level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (verbosity >= (int)level)
        vfprintf(stderr, format, arguments);
    va_end(arguments);
}
