/* Sets the tables of commands and keys in roff. */
#include <string.h>

#include "commands/commands.h"

/* Text in which roff finds no request or escape, and no quote or minus to typeset. */
static void put_text(const char *text) {
    for (const char *next = text; *next; next++) {
        if (*next == '.' && (next == text || next[-1] == '\n'))
            fputs("\\&", stdout);
        const char *escape = *next == '\\'   ? "\\e"
                             : *next == '-'  ? "\\-"
                             : *next == '\'' ? "\\(aq"
                             : *next == '`'  ? "\\(ga"
                             : *next == '^'  ? "\\(ha"
                                             : NULL;
        if (escape)
            fputs(escape, stdout);
        else
            putchar(*next);
    }
}

/* `before` and `after` are roff. */
static void put_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    put_text(text);
    fputs(after, stdout);
}

static void print_commands(void) {
    puts(".SH COMMANDS");
    for (const command *self = commands; self < commands + command_count; self++) {
        put_between(".TP\n\\fBgbt ", self->name, "\\fR ");
        put_between("", self->usage, "\n");
        put_between("\\fI", self->summary, "\\fR\n");
        put_between(".br\n", self->details, "\n");
        for (const char *const *key = self->keys; key && *key; key++)
            put_between(key == self->keys ? ".br\nMain keys: \\fB" : "\\fB", *key,
                        key[1] ? "\\fR,\n" : "\\fR.\n");
    }
}

static void print_key(const gbt_key *key) {
    put_between(".TP\n\\fB", key->name, "\\fR");
    if (key->alias)
        put_between(", \\fB", key->alias, "\\fR");
    if (key->role == GBT_KEY_FOREIGN) {
        put_between("\nXGBoost's key, with no effect here: ", key->help, ".\n");
        put_between(".br\nAccepted: ", key->values[0] ? key->values : "every value is an error",
                    "\n");
        return;
    }
    put_between("\n", key->help, "\n");
    put_between(".br\nTakes: ", key->values, "\n");
    put_between(".br\nDefault: ", key->default_value ? key->default_value : "none", "\n");
}

static void print_keys(void) {
    puts(".SH KEYS");
    const char *group = "";
    gbt_key key;
    for (int i = 0; gbt_key_at(i, &key); i++) {
        if (strcmp(key.group, group) != 0)
            put_between(".SS \"", key.group, "\"\n");
        group = key.group;
        print_key(&key);
    }
}

static void print_choices(const char *key, const char *title) {
    printf(".SH %s\n", title);
    const char *name, *summary;
    for (int i = 0; gbt_key_choice(key, i, &name, &summary); i++) {
        put_between(".TP\n\\fB", name, "\\fR\n");
        put_between("", summary, "\n");
    }
}

static const char opening[] =
    ".nh\n.ad l\n"
    ".SH NAME\ngbt \\- gradient-boosted trees on CPUs and GPUs\n"
    ".SH SYNOPSIS\n\\fBgbt\\fI COMMAND\\fR [\\fIFILE\\fR ...] [\\fIkey\\fB=\\fIvalue\\fR "
    "...]\n.br\n"
    "\\fBgbt\\fI CONFIG\\fR [\\fIkey\\fB=\\fIvalue\\fR ...]\n"
    ".SH DESCRIPTION\n"
    "gbt trains and serves boosted trees. It takes XGBoost's parameters and writes its models.\n"
    "The same data and keys give the same model on any number of threads, GPUs or hosts.\n.PP\n"
    "A \\fIFILE\\fR is a config file, the data or a model.\n"
    "A config file has one \\fIkey\\fB = \\fIvalue\\fR a line, and arguments override it.\n"
    "The form without a command is XGBoost's former command line.\n"
    "Data goes to standard output, and the log to standard error.\n";

static const char closing[] =
    ".SH EXAMPLES\n.EX\n"
    "gbt train data=train.csv objective=binary:logistic num_round=500 \\e\n"
    "    valid_fraction=0.2 early_stopping_rounds=10\n"
    "gbt predict data=new.csv\n.EE\n"
    ".SH SEE ALSO\nThe manual, in \\fIshare/doc/gbt\\fR under the installation's prefix.\n";

void print_man_page(void) {
    printf(".TH GBT 1 \"\" \"gbt %s\" \"User Commands\"\n%s", gbt_version(), opening);
    print_commands();
    print_keys();
    print_choices("objective", "OBJECTIVES");
    print_choices("eval_metric", "METRICS");
    printf(".SH EXIT STATUS\n.TP\n%d\ndone\n.TP\n%d\na failure\n.TP\n%d\na wrong call\n"
           ".TP\n%d + N\nstopped by signal N, such as 130 by SIGINT and 143 by SIGTERM\n%s",
           DONE, FAILED, WRONG_CALL, SIGNALLED, closing);
}
