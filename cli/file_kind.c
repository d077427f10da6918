/* Judges files by their names and first bytes. */
#include "file_kind.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "paths.h"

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

file_kind file_kind_of(const char *word) {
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
