/* Keeps the processes of a job in step. */
#include "ranks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `all` receives [ranks][count], for free(). */
static outcome gather(const job *call, const void *mine, int64_t count, int64_t **all) {
    *all = calloc((size_t)(call->ranks * count), sizeof **all);
    if (!*all)
        return NO_MEMORY();
    return checked(gbt_comm_allgather(call->comm, mine, *all, count * (int64_t)sizeof **all));
}

static outcome reduce(const job *call, int64_t *value, bool sum) {
    int64_t *all;
    const outcome result = gather(call, value, 1, &all);
    for (int64_t rank = 0; result == DONE && rank < call->ranks; rank++)
        if (rank != call->rank)
            *value = sum ? *value + all[rank] : all[rank] > *value ? all[rank] : *value;
    free(all);
    return result;
}

outcome ranks_sum(const job *call, int64_t *value) {
    return reduce(call, value, true);
}

outcome ranks_max(const job *call, int64_t *value) {
    return reduce(call, value, false);
}

/* Sets `differs` to the first of the digests that isn't rank 0's, or to `count`. */
static outcome compare(const job *call, const uint64_t *mine, int64_t count, int64_t *differs) {
    int64_t *all;
    const outcome result = gather(call, mine, count, &all);
    for (*differs = 0; result == DONE && *differs < count; ++*differs)
        if (mine[*differs] != (uint64_t)all[*differs])
            break;
    free(all);
    return result;
}

/* Like FNV-1a, but from a start of 0, which zero bytes must change too. */
static uint64_t digest(uint64_t so_far, const char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        so_far = (so_far ^ ((unsigned char)bytes[i] + 1U)) * 0x100000001b3U;
    return so_far;
}

static uint64_t digest_text(uint64_t so_far, const char *text) {
    return digest(so_far, text, strlen(text) + 1);
}

/* Machines may differ in how they run. Data may not: each rank reads its share of the same rows. */
static bool may_differ(const gbt_key *key) {
    return (strcmp(key->group, "Execution") == 0 && strcmp(key->name, "checkpoint") != 0) ||
           key->role == GBT_KEY_FOREIGN || strcmp(key->name, "verbosity") == 0;
}

static uint64_t digest_key(const settings *keys, const gbt_key *key) {
    uint64_t result = 0;
    for (int i = 0; i < keys->count && !may_differ(key); i++) {
        const setting *item = &keys->items[i];
        if (strchr(key->name, '[') ? is_validation_set(item)
                                   : item->value && strcmp(item->key, key->name) == 0)
            result = digest_text(digest_text(result, item->key), item->value);
    }
    return result;
}

static outcome check_same_request(const job *call) {
    enum { MOST_KEYS = 512 };
    uint64_t digests[1 + MOST_KEYS] = {
        digest_text(call->settings.xgboost_form, call->command->name)};
    gbt_key key;
    for (int i = 0; i < MOST_KEYS && gbt_key_at(i, &key); i++)
        digests[1 + i] = digest_key(&call->settings, &key);
    int64_t differs;
    STEP(compare(call, digests, 1 + MOST_KEYS, &differs));
    if (differs > MOST_KEYS)
        return DONE;
    return COMPLAIN(WRONG_CALL,
                    "%s differs from rank 0's; give every rank the same command, config file and "
                    "arguments",
                    gbt_key_at(differs - 1, &key) ? key.name : "the command");
}

outcome ranks_check_file(const job *call, const char *path) {
    if (call->ranks == 1)
        return DONE;
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    uint64_t own = 0;
    char bytes[BUFSIZ];
    for (size_t size; file && (size = fread(bytes, 1, sizeof bytes, file)) > 0;)
        own = digest(own, bytes, size);
    if (file)
        fclose(file);
    int64_t differs;
    STEP(compare(call, &own, 1, &differs));
    return differs == 1
               ? DONE
               : COMPLAIN(FAILED, "%s differs from rank 0's; copy it to every machine", path);
}

static outcome agree(const job *call, outcome result) {
    if (result == FAILED || result == WRONG_CALL) {
        (void)gbt_comm_agree(call->comm, result == FAILED ? GBT_ERROR_IO : GBT_ERROR_ARGUMENT,
                             complaint());
        return result;
    }
    CALL(gbt_comm_agree(call->comm, GBT_OK, NULL));
    return result;
}

static void part(job *call) {
    gbt_comm_free(call->comm);
    call->comm = NULL;
    call->ranks = 1;
}

outcome ranks_join(job *call, outcome requested) {
    const gbt_status joined = gbt_comm_join_launcher(call->params, &call->comm);
    gbt_comm_info info;
    if (joined != GBT_OK || gbt_comm_describe(call->comm, &info) != GBT_OK)
        return requested == DONE ? COMPLAIN(FAILED, "%s", gbt_last_error()) : requested;
    call->rank = info.rank;
    call->ranks = info.size;
    STEP(requested);
    set_verbosity(call->rank > 0 ? -1 : (int)settings_number(&call->settings, "verbosity"));
    if (!call->comm)
        return DONE;
    if (call->rank > 0 && !freopen("/dev/null", "w", stdout))
        return COMPLAIN(FAILED, "can't open /dev/null");
    STEP(agree(call, check_same_request(call)));
    if (call->command->shards)
        return checked(gbt_params_set_comm(call->params, call->comm));
    part(call);
    return DONE;
}

static bool names_a_rank(const char *text) {
    while ((text = strstr(text, "rank ")))
        if (isdigit((unsigned char)*(text += strlen("rank "))))
            return true;
    return false;
}

outcome ranks_leave(job *call, outcome result) {
    result = agree(call, result);
    gbt_comm_info info = {.speaks = true};
    (void)gbt_comm_describe(call->comm, &info);
    char speaker[32] = "";
    if (call->comm && result < INTERRUPTED && !names_a_rank(complaint()))
        snprintf(speaker, sizeof speaker, "rank %lld: ", (long long)call->rank);
    if (result != DONE && info.speaks)
        fprintf(stderr, "gbt: %s%s\n", speaker, complaint());
    part(call);
    return result;
}
