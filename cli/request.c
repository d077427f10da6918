/* Picks the command, and gathers its keys. */
#include "request.h"

#include <string.h>
#include <sys/stat.h>

#include "arguments.h"
#include "grid.h"
#include "old_keys.h"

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
    keys->xgboost_form = !call->command;
    STEP(arguments_gather(call->command, count, words, keys));
    if (call->command && call->command->run == run_tune)
        STEP(grid_mark(keys));
    STEP(settings_check(keys));
    STEP(apply_task(call));
    STEP(translate_old_keys(keys));
    call->model_path = saved_model_path(keys, settings_text(keys, "model_out"));
    CALL(gbt_params_create(&call->params));
    STEP(settings_apply(keys, call->params));
    if (call->command->run != run_train) /* the library would refuse it */
        CALL(gbt_params_set(call->params, "checkpoint", NULL));
    return DONE;
}

outcome read_request(job *call, int count, char **words) {
    if (count < 1)
        return COMPLAIN(WRONG_CALL,
                        "no command; start with `gbt train DATA.csv`, or see `gbt help`");
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
        return ask_for_help(call, "--version");
    call->command = command_find(asks_for_help(words[0]) ? "help" : words[0]);
    struct stat config;
    if (!call->command && (is_key_and_value(words[0]) || has_ending(words[0], ".csv")))
        return COMPLAIN(WRONG_CALL, "a command comes first, as in: gbt train %s", words[0]);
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
