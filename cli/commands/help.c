/* gbt help. */
#include <ctype.h>
#include <string.h>

#include "commands/commands.h"

enum { LINE_WIDTH = 80 };

/* Goes on from `column`, where it also starts its later lines, and ends the last. */
static void print_wrapped(int column, const char *text) {
    for (int used = column; *text; text += strspn(text, " \n")) {
        const int length = (int)strcspn(text, " \n");
        if (used > column && used + 1 + length > LINE_WIDTH)
            used = printf("\n%*s", column, "") - 1;
        used += printf("%s%.*s", used > column ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

static void print_entry(int width, const char *name, const char *text) {
    print_wrapped(printf("  %-*s ", width, name), text);
}

static void print_overview(void) {
    puts("gbt: gradient-boosted trees on CPUs and GPUs\n\n"
         "usage: gbt COMMAND [FILE ...] [key=value ...]\n"
         "       gbt CONFIG [key=value ...]      as XGBoost's former command line\n");
    for (int i = 0; i < command_count; i++)
        print_entry(11, commands[i].name, commands[i].summary);
    puts("\nA FILE is the data, the model, or a config file with one `key = value` a line.\n"
         "Arguments override that, and --key=value and --key value mean the same.\n"
         "`gbt --version` prints the version.\n\n"
         "  gbt train train.csv label_column=y objective=binary:logistic num_round=500 \\\n"
         "      valid_fraction=0.2 early_stopping_rounds=10 report=report.html\n"
         "  gbt predict model.json new.csv");
}

static outcome print_command(const command *self) {
    printf("usage: gbt %s %s\n\n", self->name, self->usage);
    print_wrapped(0, self->details);
    if (self->keys)
        puts("\nMain keys (`gbt help KEY` says more):");
    for (const char *const *name = self->keys; name && *name; name++) {
        gbt_key key;
        CALL(gbt_key_find(*name, &key));
        print_entry(22, key.name, key.help);
    }
    return DONE;
}

static void print_key(const gbt_key *key) {
    if (key->role == GBT_KEY_FOREIGN) {
        printf("%s: XGBoost's key, with no effect here\n", key->name);
        print_entry(9, "why:", key->help);
        print_entry(9, "accepted:", key->values[0] ? key->values : "every value is an error");
        return;
    }
    print_wrapped(printf("%s: ", key->name), key->help);
    const char *name, *summary;
    print_entry(8, "takes:", key->values);
    print_entry(8, "default:", key->default_value ? key->default_value : "none");
    if (key->alias)
        print_entry(8, "alias:", key->alias);
    for (int i = 0; gbt_key_choice(key->name, i, &name, &summary); i++) {
        fputs(i == 0 ? "\n" : "", stdout);
        print_entry(28, name, summary);
    }
}

/* Explains an objective or a metric, and says whether `word` is one. */
static bool print_choice(const char *key, const char *word) {
    const char *name, *summary;
    for (int i = 0; gbt_key_choice(key, i, &name, &summary); i++)
        if (strlen(name) == strcspn(word, "@") && strncmp(name, word, strlen(name)) == 0) {
            print_wrapped(printf("%s=%s: ", key, name), summary);
            return true;
        }
    return false;
}

/* A word that a key takes, such as shap, leads to that key. */
static outcome print_key_or_value(const char *topic) {
    gbt_key key;
    if (gbt_key_find(topic, &key) == GBT_OK) {
        print_key(&key);
        return DONE;
    }
    const outcome unknown = COMPLAIN(WRONG_CALL, "%s", gbt_last_error());
    if (print_choice("objective", topic) || print_choice("eval_metric", topic))
        return DONE;
    int64_t place;
    for (int i = 0; isalpha((unsigned char)topic[0]) && gbt_key_at(i, &key); i++)
        if (strstr(key.values, topic) && gbt_key_number(key.name, "?", &place) != GBT_OK &&
            gbt_key_number(key.name, topic, &place) == GBT_OK) {
            print_key(&key);
            return DONE;
        }
    return unknown;
}

static void print_table_head(const gbt_key *first) {
    printf("\n## %s\n\n", first->group);
    if (first->role == GBT_KEY_FOREIGN)
        puts("If you give one of these keys an accepted value, gbt logs a notice and goes on.\n"
             "Any other value is an error, unless it is an\n"
             "[old spelling](xgboost-cli.md#old-spellings).\n\n"
             "| key | accepted | why |\n|---|---|---|");
    else
        puts("| key (alias) | default | takes | meaning |\n|---|---|---|---|");
}

static void print_table_row(const gbt_key *key) {
    printf("| `%s`", key->name);
    if (key->alias)
        printf(" (`%s`)", key->alias);
    if (key->role != GBT_KEY_FOREIGN)
        printf(" | %s", key->default_value ? key->default_value : "none");
    printf(" | %s | %s |\n", key->values[0] ? key->values : "every value is an error", key->help);
}

static void print_choices(const char *key, const char *title) {
    printf("\n## %s\n\n| `%s` | meaning |\n|---|---|\n", title, key);
    const char *name, *summary;
    for (int i = 0; gbt_key_choice(key, i, &name, &summary); i++)
        printf("| `%s` | %s |\n", name, summary);
}

static void print_reference(void) {
    puts("# Parameters\n\n"
         "You can set these in a config file, as arguments, or in C with `gbt_params_set`.\n"
         "`task` and the keys under Files, except `verbosity`, are only for the `gbt` program.\n"
         "The keys under Execution never change a result.\n\n"
         "This page is the output of `gbt help parameters`; `make docs` rewrites it.");
    const char *group = "";
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++) {
        if (strcmp(key.group, group) != 0)
            print_table_head(&key);
        group = key.group;
        print_table_row(&key);
    }
    print_choices("objective", "Objectives");
    print_choices("eval_metric", "Metrics");
}

outcome run_help(job *call) {
    const char *topic = call->topic;
    if (!topic)
        print_overview();
    else if (strcmp(topic, "--version") == 0)
        printf("gbt %s\n", gbt_version());
    else if (command_find(topic))
        return print_command(command_find(topic));
    else if (strcmp(topic, "parameters") == 0)
        print_reference();
    else if (strcmp(topic, "man") == 0)
        print_man_page();
    else
        return strcmp(topic, "completion") == 0 ? print_completion() : print_key_or_value(topic);
    return DONE;
}
