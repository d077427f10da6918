/* The per-thread failure message. */
#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[MESSAGE_SIZE];

void set_failure_message(const char *format, ...) {
    char text[MESSAGE_SIZE]; /* the arguments may point into `message` */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)quote_text(text, GBT_FOR_TERMINAL, message, sizeof message);
}

const char *failure_message(void) {
    return message;
}
