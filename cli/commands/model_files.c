/* Saves models without losing any: under unused names, and in other folders if need be. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands/keeping.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The job's model, unless that is no file that others could lie beside. */
static const char *usual_path(const job *call) {
    const char *path = call->model_path;
    struct stat file;
    const bool is_stream =
        starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
        starts_with(path, "/proc/") ||
        (starts_with(path, "/dev/") && stat(path, &file) == 0 && !S_ISREG(file.st_mode));
    return !path[0] || is_stream ? in_model_dir(&call->settings, "model.json") : path;
}

/* Empty, or with its slash. */
static const char *folder_of(const char *path) {
    return text_of("%.*s", (int)(basename(path) - path), path);
}

const char *automatic_checkpoints(const job *call) {
    const char *path = usual_path(call);
    const bool beside = access(text_of("%s.", folder_of(path)), W_OK) == 0;
    return text_of("%s.checkpoints", beside ? path : basename(path));
}

static outcome cannot(const char *action, const char *path) {
    const int error = errno;
    return COMPLAIN(FAILED, "can't %s %s: %s", action, path, strerror(error));
}

/* Jobs that share a folder may be stopped at the same moment, so a name is taken atomically. */
static const char *take_name(const char *saved, const char *stem, const char *ending) {
    for (int number = 1;; number++) {
        const char *path =
            number == 1 ? text_of("%s%s", stem, ending) : text_of("%s-%d%s", stem, number, ending);
        const int taken = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (taken < 0 && errno == EEXIST)
            continue;
        if (taken >= 0 && close(taken) == 0 && rename(saved, path) == 0)
            return path;
        (void)cannot("write", path);
        if (taken >= 0)
            unlink(path);
        return NULL;
    }
}

typedef struct refuge {
    const char *folder; /* as folder_of gives it; or NULL */
    bool is_foreign;    /* the user didn't choose it, so only the user may read the file */
} refuge;

static const char *save_in(refuge place, const char *stem, const char *ending, model_saver *save,
                           void *context) {
    char *saved = text_of("%s.gbt-XXXXXX%s", place.folder, ending);
    const int made = mkostemps(saved, (int)strlen(ending), O_CLOEXEC);
    if (made < 0) {
        (void)cannot("write in", place.folder[0] ? place.folder : "the working directory");
        return NULL;
    }
    close(made);
    if (!place.is_foreign)
        unlink(saved);
    const char *path = save(context, saved) == DONE
                           ? take_name(saved, text_of("%s%s", place.folder, stem), ending)
                           : NULL;
    if (!path)
        unlink(saved);
    return path;
}

static const char *folder_in(const char *variable, const char *unset) {
    const char *folder = getenv(variable);
    return folder && folder[0] ? text_of("%s%s", folder, has_ending(folder, "/") ? "" : "/")
                               : unset;
}

const char *save_aside(const job *call, const char *mark, model_saver *save, void *context) {
    enum { LONGEST_STEM = 200, LONGEST_ENDING = 16 };
    const char *usual = usual_path(call), *name = basename(usual), *dot = strrchr(name, '.');
    const char *ending = dot && strlen(dot) < LONGEST_ENDING ? dot : strchr(name, '\0');
    const int length = ending - name < LONGEST_STEM ? (int)(ending - name) : LONGEST_STEM;
    const char *stem = text_of("%.*s.%s", length, name, mark), *path = NULL;
    const refuge places[] = {{folder_of(usual), false},
                             {name == usual ? NULL : "", false},
                             {folder_in("HOME", NULL), true},
                             {folder_in("TMPDIR", "/var/tmp/"), true}};
    for (size_t i = 0; !path && i < sizeof places / sizeof *places; i++)
        if (places[i].folder)
            path = save_in(places[i], stem, ending, save, context);
    return path;
}

/* The copy keeps the file's mode and time, and if it may, its owner. */
static outcome copy_file(void *context, const char *path) {
    const char *source = context;
    struct stat old;
    FILE *from = stat(source, &old) == 0 ? fopen(source, "rbe") : NULL;
    if (!from)
        return cannot("read", source);
    const int to = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, old.st_mode & 0777);
    bool copied = to >= 0;
    char bytes[1 << 16];
    for (size_t size = sizeof bytes; copied && size == sizeof bytes;) {
        size = fread(bytes, 1, sizeof bytes, from);
        errno = ferror(from) ? errno : ENOSPC; /* for a write that falls short */
        copied = !ferror(from) && write(to, bytes, size) == (ssize_t)size;
    }
    const outcome result = copied && fsync(to) == 0 ? DONE : cannot("copy", source);
    fclose(from);
    if (to >= 0) {
        (void)futimens(to, (struct timespec[]){old.st_atim, old.st_mtim});
        (void)!fchown(to, old.st_uid, old.st_gid);
        close(to);
    }
    return result;
}

static bool same_content(const char *path, const char *other_path) {
    FILE *one = fopen(path, "rbe"), *other = fopen(other_path, "rbe");
    char a[BUFSIZ], b[BUFSIZ];
    bool same = one && other;
    for (size_t size = sizeof a; same && size == sizeof a;) {
        size = fread(a, 1, sizeof a, one);
        same = fread(b, 1, sizeof b, other) == size && memcmp(a, b, size) == 0 && !ferror(one) &&
               !ferror(other);
    }
    if (one)
        fclose(one);
    if (other)
        fclose(other);
    return same;
}

static outcome save_model(void *model, const char *path) {
    return checked(gbt_model_save(model, path));
}

static outcome save_and_keep_earlier(const job *call, const gbt_model *model) {
    const char *path = call->model_path, *copy = NULL;
    struct stat old;
    if (stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size > 0 &&
        !(copy = save_aside(call, "previous", copy_file, (void *)path)))
        return FAILED;
    const outcome result = checked(gbt_model_save(model, path));
    if (copy && same_content(path, copy))
        unlink(copy);
    else if (copy)
        log_text(LOG_NORMAL, "the earlier %s is kept as %s\n", path, copy);
    return result;
}

/* Its holder removes a lock file, so one that was waited for may be stale. Gives -1 if the file
 * can't be made, and leaves it unlocked where there are no locks. */
static int take_turn(const char *path) {
    for (;;) {
        const int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        struct stat held, named;
        if (lock < 0 || flock(lock, LOCK_EX) != 0 || fstat(lock, &held) != 0 ||
            (stat(path, &named) == 0 && named.st_ino == held.st_ino))
            return lock;
        close(lock);
    }
}

/* Nobody asked for a model of the default name to be replaced, so that one is kept. The jobs of a
 * sweep take turns, or one could replace a model that it never saw. */
static outcome replace_model(const job *call, const gbt_model *model) {
    if (settings_text(&call->settings, "model_out"))
        return checked(gbt_model_save(model, call->model_path));
    const char *lock_path = text_of("%s.gbt-model.lock", folder_of(call->model_path));
    const int lock = take_turn(lock_path);
    const outcome result = save_and_keep_earlier(call, model);
    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
    return result;
}

outcome save_final_model(const job *call, const gbt_model *model, bool *safe) {
    *safe = !call->model_path[0] || replace_model(call, model) == DONE;
    if (*safe)
        return DONE;
    const char *reason = complaint(),
               *path = save_aside(call, "rescued", save_model, (void *)model);
    *safe = path != NULL;
    return path ? COMPLAIN(FAILED, "%s; the model is in %s instead", reason, path)
                : COMPLAIN(FAILED, "%s; no other folder takes the model either", reason);
}
