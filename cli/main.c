/* The gbt program: picks a command and runs it. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "files.h"

static outcome apply_verbosity(const settings *keys) {
    const setting *level = settings_find(keys, "verbosity");
    if (!level)
        return DONE;
    if (level->value[0] < '0' || level->value[0] > '3' || level->value[1])
        return COMPLAIN(WRONG_CALL, "%sverbosity can't be '%s'; it takes 0, 1, 2 or 3",
                        level->place, level->value);
    set_verbosity(level->value[0] - '0');
    return DONE;
}

static outcome run_job(const command *chosen, int count, char **words, job *call) {
    STEP(settings_gather(&call->settings, count, words));
    STEP(apply_verbosity(&call->settings));
    CALL(gbt_params_create(&call->params));
    STEP(settings_apply(&call->settings, call->params));
    const char *report_path = settings_text(&call->settings, "report");
    if (report_path) {
        STEP(check_overwrites_nothing(&call->settings, "report", report_path));
        CALL(gbt_output_check(report_path));
    }
    STEP(chosen->run(call));
    const report *done = &call->report;
    log_text(LOG_DETAIL, "seconds: read %.3f, bin %.3f, boost %.3f, predict %.3f, save %.3f\n",
             done->seconds.read, done->seconds.bin, done->seconds.boost, done->seconds.predict,
             done->seconds.save);
    return report_path ? report_write(&call->report, report_path) : DONE;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static outcome refuse_command(const char *word) {
    if (access(word, F_OK) == 0 || strchr(word, '='))
        return COMPLAIN(WRONG_CALL, "a command comes first, as in: gbt train %s", word);
    fprintf(stderr, "gbt: unknown command '%s'; the commands are", word);
    for (int i = 0; i < command_count; i++)
        fprintf(stderr, " %s%s", commands[i].name, i + 1 < command_count ? "," : "\n");
    return WRONG_CALL;
}

static outcome dispatch(int count, char **words) {
    if (count < 1)
        return COMPLAIN(WRONG_CALL, "no command; start with `gbt train CONFIG`, or see `gbt help`");
    if (strcmp(words[0], "--version") == 0) {
        printf("gbt %s\n", gbt_version());
        return DONE;
    }
    const command *chosen = command_find(asks_for_help(words[0]) ? "help" : words[0]);
    if (!chosen)
        return refuse_command(words[0]);
    for (int i = 1; i < count; i++)
        if (asks_for_help(words[i]))
            return run_help(chosen->name);
    if (!chosen->run && count > 2)
        return COMPLAIN(WRONG_CALL, "stray word '%s': help takes one topic", words[2]);
    if (!chosen->run)
        return run_help(count > 1 ? words[1] : NULL);
    job call = {.report.devices = {"cpu", 1}};
    outcome result = run_job(chosen, count - 1, words + 1, &call);
    gbt_dataset_free(call.data);
    gbt_model_free(call.model);
    report_free(&call.report);
    gbt_params_free(call.params);
    settings_free(&call.settings);
    return result;
}

int main(int argc, char **argv) {
    /* A file size limit then fails the write, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    outcome result = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        return COMPLAIN(FAILED, "can't write to standard output: %s", strerror(errno));
    return result;
}
