/* gbt help. */
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "completion.h"
#include "man_page.h"

static void print_overview(void) {
    puts("gbt: gradient-boosted trees on CPUs and GPUs\n\n"
         "usage: gbt COMMAND [CONFIG] [key=value ...]\n"
         "       gbt CONFIG [key=value ...]      as XGBoost's former command line\n");
    for (int i = 0; i < command_count; i++)
        printf("  %-11s %s\n", commands[i].name, commands[i].summary);
    puts("\nA config file has one `key = value` a line. Arguments override it, and --key=value\n"
         "and --key value mean the same. `gbt --version` prints the version.\n\n"
         "  gbt train data=train.csv objective=binary:logistic num_round=500 \\\n"
         "      valid_fraction=0.2 early_stopping_rounds=10\n"
         "  gbt predict data=new.csv");
}

static outcome print_command(const command *self) {
    printf("usage: gbt %s %s\n\n%s\n%s", self->name, self->usage, self->details,
           self->keys ? "\nMain keys (`gbt help KEY` says more):\n" : "");
    for (const char *const *name = self->keys; name && *name; name++) {
        gbt_key key;
        CALL(gbt_key_find(*name, &key));
        printf("  %-22s %s\n", key.name, key.help);
    }
    return DONE;
}

static void print_key(const gbt_key *key) {
    if (key->role == GBT_KEY_FOREIGN) {
        printf("%s: XGBoost's key, with no effect here: %s.\n", key->name, key->help);
        printf("  accepted: %s\n", key->values[0] ? key->values : "nothing");
        return;
    }
    printf("%s: %s\n  takes:   %s\n", key->name, key->help, key->values);
    printf("  default: %s\n", key->default_value ? key->default_value : "none");
    if (key->alias)
        printf("  alias:   %s\n", key->alias);
    const char *name, *summary;
    for (int i = 0; gbt_key_choice(key->name, i, &name, &summary); i++)
        printf("%s  %-28s %s\n", i == 0 ? "\n" : "", name, summary);
}

static void print_table_head(const gbt_key *first) {
    printf("\n## %s\n\n", first->group);
    if (first->role == GBT_KEY_FOREIGN)
        puts("An accepted value of these keys gets a notice. Any other value is an error, but for\n"
             "the [old spellings](xgboost-cli.md) of `tree_method` and `updater`.\n\n"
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
    printf(" | %s | %s |\n", key->values[0] ? key->values : "nothing", key->help);
}

static void print_choices(const char *key, const char *title) {
    printf("\n## %s\n\n| `%s` | meaning |\n|---|---|\n", title, key);
    const char *name, *summary;
    for (int i = 0; gbt_key_choice(key, i, &name, &summary); i++)
        printf("| `%s` | %s |\n", name, summary);
}

static void print_reference(void) {
    puts("# Parameters\n\n"
         "The keys of config files, arguments and `gbt_params_set`. Those under Files and under\n"
         "XGBoost's command line belong to the `gbt` program alone. Those under Execution never\n"
         "change a result.\n\n"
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
    gbt_key key;
    if (!topic) {
        print_overview();
    } else if (strcmp(topic, "--version") == 0) {
        printf("gbt %s\n", gbt_version());
    } else if (command_find(topic)) {
        return print_command(command_find(topic));
    } else if (strcmp(topic, "parameters") == 0) {
        print_reference();
    } else if (strcmp(topic, "man") == 0) {
        print_man_page();
    } else if (strcmp(topic, "completion") == 0) {
        return print_completion();
    } else {
        CALL(gbt_key_find(topic, &key));
        print_key(&key);
    }
    return DONE;
}
