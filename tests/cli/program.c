/* Runs the gbt program. */
#include "cli/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char *out, *err;

void gbt(int expected, const char *words) {
    char *copy = strdup(words), *rest = copy, *arguments[32] = {GBT_PROGRAM};
    for (int i = 1; i < 31 && words[0]; i++)
        arguments[i] = strsep(&rest, " ");
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 1, "out.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&files, 2, "err.log", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int status;
    ck_assert_int_eq(posix_spawn(&child, GBT_PROGRAM, &files, NULL, arguments, environ), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    posix_spawn_file_actions_destroy(&files);
    free(copy);
    free(out);
    free(err);
    out = read_text("out.log", NULL);
    err = read_text("err.log", NULL);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == expected,
                  "gbt %s: status %#x: %.999s", words, (unsigned)status, err);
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
