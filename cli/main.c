/* The gbt program: picks the command and gathers its keys, runs it, and reports how it went. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/commands.h"

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static outcome ask_for_help(job *call, const char *topic) {
    call->command = command_find("help");
    call->topic = topic;
    return DONE;
}

/* `task` is the command of XGBoost's form. Elsewhere a config file's is passed over. */
static outcome apply_task(job *call) {
    static const char *const names[] = {"train", "predict", "dump"};
    const setting *task = settings_find(&call->settings, "task");
    const command *meant = command_find(names[settings_number(&call->settings, "task")]);
    if (!call->command)
        call->command = meant;
    if (task && is_argument(task) && call->command != meant)
        return COMPLAIN(WRONG_CALL, "task=%s contradicts the command %s; leave one out",
                        task->value, call->command->name);
    return DONE;
}

static outcome gather_keys(job *call, int count, char **words) {
    settings *keys = &call->settings;
    const command *named = call->command;
    keys->xgboost_form = !named;
    STEP(arguments_gather(named ? named->name : NULL, named ? named->takes : NULL, count, words,
                          keys));
    for (int i = 0; named && named->run == run_tune && i < keys->count; i++) {
        setting *item = &keys->items[i];
        item->is_list = item->value && strchr(item->value, ',') && gbt_key_is_tunable(item->key);
    }
    CALL(gbt_params_create(&call->params));
    STEP(settings_apply(keys, call->params));
    STEP(apply_task(call));
    STEP(check_output_keys(call));
    call->model_path = saved_model_path(keys, settings_text(keys, "model_out"));
    if (call->command->run != run_train) /* the library would refuse it */
        CALL(gbt_params_set(call->params, "checkpoint", NULL));
    return DONE;
}

/* Gives the job its command, settings and parameters, from the words after the program's name. It
 * prints nothing and touches no output, as the process doesn't know its rank yet. */
static outcome read_request(job *call, int count, char **words) {
    if (count < 1)
        return COMPLAIN(WRONG_CALL,
                        "no command; start with `gbt train DATA.csv`, or see `gbt help`");
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
        return ask_for_help(call, "--version");
    call->command = command_find(asks_for_help(words[0]) ? "help" : words[0]);
    struct stat config;
    if (!call->command && (is_key_and_value(words[0]) || has_ending(words[0], ".csv")))
        return COMPLAIN(WRONG_CALL, "a command comes first, as in: gbt train %s",
                        quoted(words[0], GBT_FOR_SHELL));
    if (!call->command && (stat(words[0], &config) != 0 || S_ISDIR(config.st_mode)))
        return command_refuse(words[0]);
    for (int i = 1; i < count; i++)
        if (asks_for_help(words[i]))
            return ask_for_help(call, call->command ? call->command->name : NULL);
    if (!call->command)
        return gather_keys(call, count, words);
    if (call->command->run != run_help)
        return gather_keys(call, count - 1, words + 1);
    if (count > 2)
        return COMPLAIN(WRONG_CALL, "stray word '%s': help takes one topic", words[2]);
    return ask_for_help(call, count > 1 ? words[1] : NULL);
}

static void keep_text(void *place, const char *text) {
    *(const char **)place = text_of("%s", text);
}

/* The page doesn't mark those of XGBoost's keys that never have an effect. */
static void list_settings(const settings *keys, gbt_report *done) {
    gbt_setting *list = allocate(keys->count, sizeof *list);
    gbt_key known;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (item->value && gbt_key_find(item->key, &known) == GBT_OK)
            list[done->setting_count++] =
                (gbt_setting){item->key, item->value, item->idle && item->idle != known.help};
    done->settings = list;
}

static outcome save_report(job *call, const char *path) {
    const bool is_page = has_ending(path, ".html") || has_ending(path, ".htm");
    gbt_report *done = &call->report;
    done->action = call->command->name;
    done->config = call->settings.config;
    done->params = call->params;
    done->model = call->model;
    done->data = call->data;
    done->history = &call->history;
    done->trials = call->trials;
    list_settings(&call->settings, done);
    const char *text;
    CALL(gbt_report_write(done, is_page ? "html" : "json", keep_text, &text));
    if (call->rank > 0)
        return DONE;
    gbt_output_free(call->output);
    CALL(gbt_output_open(path, &call->output));
    CALL(gbt_output_write(call->output, text, (int64_t)strlen(text)));
    CALL(gbt_output_commit(call->output));
    if (is_page)
        log_text(LOG_NORMAL, "the report is in %s\n", path);
    return DONE;
}

static outcome run_job(job *call) {
    const char *report_path = settings_text(&call->settings, "report");
    report_path = report_path ? stream_or_path(report_path) : NULL;
    if (report_path)
        STEP(check_output(call, "report", report_path));
    if (call->params) /* help has none */
        STEP(progress_start(&call->log, call->settings.xgboost_form, &call->history, call->params));
    if (call->command->limited)
        gbt_limit_process(call->params);
    STEP(call->command->run(call));
    if (fflush(stdout) != 0 || ferror(stdout))
        return COMPLAIN(FAILED, "can't write to standard output: %s", strerror(errno));
    gbt_report *done = &call->report;
    gbt_comm_info traffic;
    CALL(gbt_comm_describe(call->comm, &traffic));
    if (done->collective.calls == 0)
        done->collective = (struct gbt_traffic){traffic.calls, traffic.bytes, traffic.seconds};
    log_text(LOG_DETAIL, "seconds: read %.3f, bin %.3f, boost %.3f, predict %.3f, save %.3f\n",
             done->seconds.read, done->seconds.bin, done->seconds.boost, done->seconds.predict,
             done->seconds.save);
    return report_path ? save_report(call, report_path) : DONE;
}

/* The next file to be opened would take a closed one's place. Using these fails just the same. */
static void fill_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* For a call that has no parameters to say so: a wrong one, or one for help. */
static bool asks_to_run_alone(const job *call, char **words) {
    while (*words && strcmp(*words, "launcher=none") != 0)
        words++;
    const char *given = settings_text(&call->settings, "launcher");
    return *words || (given && strcmp(given, "none") == 0);
}

int main(int argc, char **argv) {
    fill_closed_streams();
    /* A file size limit then fails the write, and the temporary file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    log_open();
    job call = {.ranks = 1, .report.subject = "this machine"};
    outcome result = read_request(&call, argc - 1, argv + 1);
    if ((result == DONE && call.params) || !asks_to_run_alone(&call, argv))
        result = ranks_join(&call, result);
    if (result == DONE && (call.rank == 0 || call.command->shards))
        result = run_job(&call);
    gbt_output_free(call.output);
    log_clear();
    result = ranks_leave(&call, result);
    gbt_dataset_free(call.data);
    gbt_model_free(call.model);
    gbt_history_free(&call.history);
    gbt_trials_free(call.trials);
    gbt_params_free(call.params);
    free_all();
    return result;
}
