/* Runs the gbt program. */
#include "cli/program.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char *out, *err;

static pid_t spawn(char **arguments) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, "out.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&files, 2, "err.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    ck_assert_int_eq(posix_spawn(&child, arguments[0], &files, NULL, arguments, environ), 0);
    posix_spawn_file_actions_destroy(&files);
    return child;
}

int finish(pid_t child) {
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    free(out);
    free(err);
    out = read_text("out.log", NULL);
    err = read_text("err.log", NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void expect(int expected, pid_t child, const char *words) {
    const int status = finish(child);
    ck_assert_msg(status == expected, "%.999s: status %d: %.999s", words, status, err);
}

void gbt(int expected, const char *words) {
    char *copy = strdup(words), *rest = copy, *arguments[32] = {GBT_PROGRAM};
    for (int i = 1; i < 31 && words[0]; i++)
        arguments[i] = strsep(&rest, " ");
    expect(expected, spawn(arguments), words);
    free(copy);
}

pid_t start(const char *line) {
    ck_assert_int_eq(setenv("GBT", GBT_PROGRAM, 1), 0);
    signal(SIGINT, SIG_DFL); /* a suite that runs in the background inherits it as ignored */
    return spawn((char *[]){"/bin/sh", "-c", (char *)line, NULL});
}

void shell(int expected, const char *line) {
    expect(expected, start(line), line);
}

void await_log(pid_t child, const char *part) {
    for (siginfo_t ended = {0}; count_in_file("err.log", part) == 0; usleep(5000)) {
        if (ended.si_pid) {
            finish(child);
            ck_abort_msg("it ended without \"%s\": %.999s", part, err);
        }
        waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
}

bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool same_bytes(const char *path, const char *other) {
    size_t size, other_size;
    char *a = read_text(path, &size), *b = read_text(other, &other_size);
    const bool same = size == other_size && memcmp(a, b, size) == 0;
    free(a);
    free(b);
    return same;
}

int count(const char *text, const char *part) {
    int found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

int count_in_file(const char *path, const char *part) {
    char *text = read_text(path, NULL);
    int found = count(text, part);
    free(text);
    return found;
}

void write_data(void) {
    write_text("d.csv", "y,a\n0,1\n0,2\n4,3\n4,4\n");
    write_text("t.csv", "y,a\n0,1\n");
}
