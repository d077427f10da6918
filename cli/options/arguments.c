/* Tells what each word of a call is, and gathers the keys that they give. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options/options.h"

static const struct {
    const char *ending;
    file_kind kind;
} endings[] = {
    {".conf", CONFIG_FILE}, {".cfg", CONFIG_FILE}, {".ini", CONFIG_FILE}, {".yaml", CONFIG_FILE},
    {".yml", CONFIG_FILE},  {".json", MODEL_FILE}, {".ubj", MODEL_FILE},  {".model", MODEL_FILE},
    {".csv", DATA_FILE},    {".tsv", DATA_FILE},   {".svm", DATA_FILE},   {".libsvm", DATA_FILE},
    {".jsonl", DATA_FILE},  {".gz", DATA_FILE},    {".zst", DATA_FILE},   {".bins", DATA_FILE},
};

/* Rows have a separator or an index:value pair before any '=', which a key hasn't. */
static file_kind kind_of_text(const char *text) {
    if (text[0] == '{')
        return MODEL_FILE;
    file_kind kind = CONFIG_FILE;
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        const size_t start = strcspn(line, "=#\r\n");
        if (line[start] == '=' && strcspn(line, ",;") > start)
            return CONFIG_FILE;
        if (strcspn(line, ",;\t:") < start)
            kind = DATA_FILE;
    }
    return kind;
}

static file_kind kind_of_content(const char *path) {
    char text[BUFSIZ + 1] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return CONFIG_FILE;
    const size_t size = fread(text, 1, BUFSIZ, file);
    fclose(file);
    return text[0] != '{' && strlen(text) < size ? DATA_FILE : kind_of_text(text);
}

/* By the name's ending, and failing that by the first bytes. What is in doubt, or can be read only
 * once, is a config file, whose reader refuses all else. */
static file_kind file_kind_of(const char *word) {
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (has_ending(word, endings[i].ending))
            return endings[i].kind;
    struct stat file;
    if (stat(word, &file) != 0)
        return strcmp(word, "-") == 0 || strpbrk(word, "*?[") ? DATA_FILE : CONFIG_FILE;
    if (S_ISREG(file.st_mode))
        return kind_of_content(word);
    return S_ISDIR(file.st_mode) ? DATA_FILE : CONFIG_FILE;
}

static const struct {
    const char *noun, *key;
} kinds[FILE_KINDS] = {[CONFIG_FILE] = {"config file", NULL},
                       [DATA_FILE] = {"data file", "data"},
                       [MODEL_FILE] = {"model", "model_in"}};

bool is_key_and_value(const char *word) {
    const int length = (int)strcspn(word, "=");
    gbt_key known;
    return word[length] && (gbt_key_find(text_of("%.*s", length, word), &known) == GBT_OK ||
                            find_rows(word) != DONE);
}

/* How many words a key and its value take: key=value, --key=value or --key value. 0 for others. */
static int key_words(const char *word) {
    if (is_key_and_value(word))
        return 1;
    return strncmp(word, "--", 2) == 0 ? 2 : 0;
}

static outcome refuse_stray(const char *word) {
    gbt_key known;
    if (gbt_key_find(word + strspn(word, "-"), &known) == GBT_OK)
        return COMPLAIN(WRONG_CALL, "'%s' has no value; write %s=VALUE", word, known.name);
    return COMPLAIN(WRONG_CALL, "stray word '%s': it is neither a file nor key=value", word);
}

static outcome add_argument(settings *keys, const char *word, const char *next) {
    const char *start = strncmp(word, "--", 2) == 0 ? word + 2 : word;
    size_t length = strcspn(start, "=");
    const char *value = start[length] ? start + length + 1 : next;
    if (!value || (value == next && strncmp(next, "--", 2) == 0))
        return refuse_stray(word);
    return settings_add(keys, text_of("%.*s", (int)length, start), value, "");
}

/* A bare word is only ever read, so that no slip overwrites a file. */
static outcome take_file(const char *command, const bool takes[FILE_KINDS], const char *word,
                         const char *files[FILE_KINDS]) {
    gbt_key known;
    const bool absent = access(word, F_OK) != 0;
    const file_kind kind = command ? file_kind_of(word) : CONFIG_FILE;
    if (absent && ((word[0] == '-' && word[1]) || gbt_key_find(word, &known) == GBT_OK))
        return refuse_stray(word);
    if (command && strcmp(command, "export") == 0 && (absent || has_ending(word, ".c")))
        return COMPLAIN(WRONG_CALL, "there is no model %s; to write that file, say model_out=%s",
                        word, quoted(word, GBT_FOR_SHELL));
    if (kind != CONFIG_FILE && !takes[kind])
        return COMPLAIN(WRONG_CALL,
                        "stray word '%s': it seems to be a %s, which %s takes only after a key; "
                        "see `gbt help %s`",
                        word, kinds[kind].noun, command, command);
    if (absent && kind == CONFIG_FILE && (files[kind] || !has_ending(word, ".conf")))
        return refuse_stray(word);
    if (files[kind])
        return COMPLAIN(WRONG_CALL, "stray word '%s': the %s is %s already%s", word,
                        kinds[kind].noun, files[kind],
                        kind == DATA_FILE ? "; give shards as a folder or a quoted pattern, a "
                                            "validation set as 'eval[NAME]=FILE', and predict's "
                                            "output as name_pred=FILE"
                                          : "");
    files[kind] = word;
    return DONE;
}

outcome arguments_gather(const char *command, const bool takes[FILE_KINDS], int count, char **words,
                         settings *keys) {
    const char *files[FILE_KINDS] = {0};
    for (int i = 0; i < count; i += key_words(words[i]) == 2 ? 2 : 1)
        if (key_words(words[i]) == 0)
            STEP(take_file(command, takes, words[i], files));
    keys->config = files[CONFIG_FILE];
    if (keys->config)
        STEP(config_read(keys->config, keys));
    for (int i = 0; i < count; i += key_words(words[i]) == 2 ? 2 : 1)
        if (key_words(words[i]) > 0)
            STEP(add_argument(keys, words[i], i + 1 < count ? words[i + 1] : NULL));
    for (file_kind kind = DATA_FILE; kind < FILE_KINDS; kind++) {
        const setting *given = settings_find(keys, kinds[kind].key);
        if (files[kind] && given && is_argument(given))
            return COMPLAIN(WRONG_CALL, "stray word '%s': the %s is %s already", files[kind],
                            kinds[kind].noun, given->value);
        if (files[kind])
            STEP(settings_add(keys, kinds[kind].key, files[kind], ""));
    }
    return DONE;
}
