/* Turns a value of data= into the names of files. */
#include "io/source/paths.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const side_endings[SIDE_KINDS] = {".base_margin", ".group", ".query", ".weight"};
static const char lightgbm_margins[] = ".init";

gbt_status path_unreadable(const char *path) {
    char text[128];
    return FAIL(GBT_ERROR_IO, "%s: can't be read: %s", path, strerror_r(errno, text, sizeof text));
}

bool path_is_stdin(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

static bool is_pattern(const char *path) {
    return strpbrk(path, "*?[") && access(path, F_OK) != 0;
}

static bool names_files(const char *path) {
    if (!is_pattern(path))
        return path_is_stdin(path) || access(path, F_OK) == 0;
    glob_t found;
    bool any = glob(path, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return any;
}

char *path_cut_suffixes(char *path) {
    char *options = strrchr(path, '?');
    if (options && strchr(options, '=') && !names_files(path)) {
        *options++ = '\0';
        options[strcspn(options, "#")] = '\0';
    } else {
        options = path + strlen(path);
    }
    char *cache = strrchr(path, '#');
    if (cache && !names_files(path)) {
        *cache = '\0';
        *cache = names_files(path) ? '\0' : '#';
    }
    return options;
}

static bool ends_with(const char *text, size_t length, const char *ending) {
    size_t size = strlen(ending);
    return length >= size && memcmp(text + length - size, ending, size) == 0;
}

bool path_says_compressed(const char *path) {
    return ends_with(path, strlen(path), ".gz") || ends_with(path, strlen(path), ".zst");
}

/* The length of `path` without the extension of a compressed file. */
static size_t stem_length(const char *path) {
    return path_says_compressed(path) ? (size_t)(strrchr(path, '.') - path) : strlen(path);
}

static bool is_left_out(const char *name) {
    for (side_kind kind = 0; kind < SIDE_KINDS; kind++)
        if (ends_with(name, stem_length(name), side_endings[kind]))
            return true;
    return *name == '.' || *name == '_' || ends_with(name, stem_length(name), lightgbm_margins);
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static gbt_status add_entries(DIR *entries, const char *folder, string_list *files) {
    const char *slash = ends_with(folder, strlen(folder), "/") ? "" : "/";
    for (const struct dirent *entry; (errno = 0, entry = readdir(entries));) {
        if (is_left_out(entry->d_name))
            continue;
        TRY(string_list_format(files, "%s%s%s", folder, slash, entry->d_name));
        if (is_folder(files->items[files->count - 1])) {
            char pattern[PATH_MAX];
            (void)snprintf(pattern, sizeof pattern, "%s%s*", folder, slash);
            return FAIL(GBT_ERROR_IO,
                        "%s: holds the folder %s; name the files, or folders of nothing but files, "
                        "by a pattern such as %s",
                        folder, entry->d_name, shell_word_of(pattern).text);
        }
    }
    return errno ? path_unreadable(folder) : GBT_OK;
}

static gbt_status add_file_or_folder(const char *path, string_list *files) {
    if (path_is_stdin(path) || !is_folder(path))
        return string_list_add(files, path, strlen(path));
    DIR *entries = opendir(path);
    if (!entries)
        return path_unreadable(path);
    gbt_status status = add_entries(entries, path, files);
    (void)closedir(entries);
    return status;
}

/* A folder that can't be listed may hold rows, so it ends the search. */
static int stops_the_search(const char *folder, int error) {
    (void)folder;
    errno = error;
    return error != ENOENT && error != ENOTDIR;
}

static gbt_status add_matches(const char *pattern, string_list *files) {
    glob_t found;
    int outcome = glob(pattern, GLOB_NOSORT, stops_the_search, &found);
    gbt_status status = outcome == GLOB_NOSPACE   ? OUT_OF_MEMORY()
                        : outcome == GLOB_ABORTED ? path_unreadable(pattern)
                                                  : GBT_OK;
    for (size_t i = 0; outcome == 0 && i < found.gl_pathc && status == GBT_OK; i++)
        if (!is_left_out(basename(found.gl_pathv[i])))
            status = add_file_or_folder(found.gl_pathv[i], files);
    globfree(&found);
    return status;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

gbt_status path_expand(const char *path, string_list *files) {
    bool pattern = is_pattern(path);
    if (!pattern && !path_is_stdin(path) && access(path, F_OK) != 0)
        return path_unreadable(path);
    TRY(pattern ? add_matches(path, files) : add_file_or_folder(path, files));
    if (files->count == 0)
        return FAIL(GBT_ERROR_IO,
                    "%s: no data file %s; side files and names that start with . or _ don't count",
                    path, pattern ? "matches this pattern" : "is in this folder");
    qsort(files->items, (size_t)files->count, sizeof(char *), compare_paths);
    return GBT_OK;
}

/* The listed file whose path is the first `length` bytes of `path` and then `ending`, or NULL. */
static const char *find_listed(const string_list *files, const char *path, size_t length,
                               const char *ending) {
    char name[PATH_MAX];
    const char *key = name;
    (void)snprintf(name, sizeof name, "%.*s%s", (int)length, path, ending);
    char **found = bsearch(&key, files->items, (size_t)files->count, sizeof key, compare_paths);
    return found ? *found : NULL;
}

gbt_status path_refuse_copies(const string_list *files) {
    static const char *const marks[] = {".gz", ".zst", "~", ".bak", ".orig"};
    for (int64_t i = 0; i < files->count; i++) {
        const char *path = files->items[i], *original = NULL;
        const size_t length = strlen(path);
        for (size_t m = 0; m < COUNT_OF(marks) && !original; m++)
            if (ends_with(path, length, marks[m]))
                original = find_listed(files, path, length - strlen(marks[m]), "");
        if (!original && ends_with(path, length, ".zst"))
            original = find_listed(files, path, stem_length(path), ".gz");
        if (original)
            return FAIL(GBT_ERROR_DATA,
                        "%s: by its name this is a copy of %s, whose rows would count twice; move "
                        "or rename one, or name the files by a pattern",
                        path, original);
    }
    return GBT_OK;
}

/* Beside a.csv.gz it is a.csv.gz.weight or else a.csv.weight, each with any compression. */
static gbt_status find_beside(const char *file, const char *ending, char **side) {
    static const char *const packings[] = {"", ".gz", ".zst"};
    const size_t length = strlen(file), stem = stem_length(file), count = COUNT_OF(packings);
    const size_t forms = path_is_stdin(file) ? 0 : stem < length ? 2 * count : count;
    *side = NULL;
    for (size_t form = 0; form < forms; form++) {
        char path[PATH_MAX];
        int size = snprintf(path, sizeof path, "%.*s%s%s", (int)(form < count ? length : stem),
                            file, ending, packings[form % count]);
        if (size < PATH_MAX && access(path, F_OK) == 0) {
            *side = string_copy(path, (size_t)size);
            return *side ? GBT_OK : OUT_OF_MEMORY();
        }
    }
    return GBT_OK;
}

gbt_status path_find_side(const char *file, side_kind kind, char **side) {
    char *other = NULL;
    gbt_status status = find_beside(file, side_endings[kind], side);
    if (status == GBT_OK && kind == SIDE_MARGIN)
        status = find_beside(file, lightgbm_margins, *side ? &other : side);
    if (other)
        status = FAIL(GBT_ERROR_DATA, "%s: %s has base margins too; keep only one of the two",
                      other, *side);
    memory_free(other);
    if (status != GBT_OK) {
        memory_free(*side);
        *side = NULL;
    }
    return status;
}

static gbt_status add_with_sides(const char *file, string_list *inputs) {
    gbt_status status = string_list_add(inputs, file, strlen(file));
    for (side_kind kind = 0; kind < SIDE_KINDS && status == GBT_OK; kind++) {
        char *side;
        status = path_find_side(file, kind, &side);
        if (side)
            status = string_list_add(inputs, side, strlen(side));
        memory_free(side);
    }
    return status;
}

gbt_status path_list_inputs(const char *value, string_list *inputs) {
    char *path = string_copy(value, strlen(value));
    if (!path)
        return OUT_OF_MEMORY();
    (void)path_cut_suffixes(path);
    string_list files = {0};
    gbt_status status = path_is_stdin(path) ? GBT_OK : path_expand(path, &files);
    for (int64_t i = 0; i < files.count && status == GBT_OK; i++)
        status = add_with_sides(files.items[i], inputs);
    string_list_free(&files);
    memory_free(path);
    return status;
}
