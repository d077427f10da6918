/* Writes the log to standard error, and keeps the reason for a failure. */
#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <signal.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "log/log.h"
#include "log/memory.h"

static int verbosity = LOG_NORMAL;
static bool showing_status;
static _Thread_local const char *reason = "";

static FILE *stream;
static _Thread_local volatile sig_atomic_t writing_log;

/* Whatever the parent chose, `gbt predict | head` ends without a word. */
static void end_unless_logging(int number) {
    if (writing_log)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

static ssize_t write_or_drop(void *unused, const char *bytes, size_t size) {
    (void)unused;
    writing_log = true;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(STDERR_FILENO, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            break;
        done += written > 0 ? (size_t)written : 0;
    }
    writing_log = false;
    return (ssize_t)size;
}

void log_open(void) {
    signal(SIGPIPE, end_unless_logging);
    stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_or_drop});
    stream = stream ? stream : stderr;
    setvbuf(stream, NULL, _IOLBF, BUFSIZ);
}

void set_verbosity(int level) {
    verbosity = level;
}

void set_complaint(const char *text) {
    reason = text;
}

const char *complaint(void) {
    return reason;
}

/* The library's messages know no commands. Where a pattern matches, its hint follows the match. */
static const struct {
    const char *pattern, *hint;
} hints[] = {
    {"unknown key '.*'$", "; `gbt help parameters` lists them all"},
    {"the objective .* isn't implemented$", "; `gbt help objective` lists those that are"},
    {"GPUs here are numbered 0 to [0-9]+", "; `gbt doctor` lists them"},
    {"(make the cache|cache is cut short or damaged; make it) again$", " with `gbt bin`"},
    {"make the cache again with `", "gbt bin ... "},
};

void print_complaint(const char *speaker) {
    regmatch_t match = {0};
    const char *hint = "";
    for (size_t i = 0; !hint[0] && i < sizeof hints / sizeof *hints; i++) {
        regex_t pattern;
        if (regcomp(&pattern, hints[i].pattern, REG_EXTENDED) != 0)
            continue;
        hint = regexec(&pattern, reason, 1, &match, 0) == 0 ? hints[i].hint : "";
        regfree(&pattern);
    }
    const int end = hint[0] ? match.rm_eo : 0;
    const char *line = text_of("gbt: %s%.*s%s%s\n", speaker, end, reason, hint, reason + end);
    fputs(quoted(line, GBT_FOR_TERMINAL), stream);
}

FILE *log_stream(log_level level) {
    if (verbosity < (int)level)
        return NULL;
    fputs(showing_status ? "\r\033[K" : "", stream);
    showing_status = false;
    return stream;
}

void log_text(log_level level, const char *format, ...) {
    enum { LONGEST = 2 * PATH_MAX, LONGEST_SPELLING = 4 };
    char text[LONGEST], printable[LONGEST * LONGEST_SPELLING];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gbt_quote(text, GBT_FOR_TERMINAL, printable, sizeof printable);
    if (log_stream(level))
        fputs(printable, stream);
}

void log_note(void *context, const char *line) {
    (void)context;
    log_text(LOG_NORMAL, "%s\n", line);
}

void log_status(const char *text) {
    log_text(LOG_NORMAL, "%s", text);
    showing_status = verbosity >= LOG_NORMAL;
    fflush(stream);
}

void log_clear(void) {
    log_stream(LOG_NORMAL);
    fflush(stream);
}

void log_clock(log_level level) {
    struct tm local = {0};
    localtime_r(&(time_t){time(NULL)}, &local);
    log_text(level, "[%02d:%02d:%02d] ", local.tm_hour, local.tm_min, local.tm_sec);
}

double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}
