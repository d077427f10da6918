/* Keeps the processes of a job in step. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"

outcome ranks_reduce(const job *call, reduction kind, int64_t *value) {
    int64_t *all = allocate(call->ranks, sizeof *all);
    CALL(gbt_comm_allgather(call->comm, value, all, sizeof *all));
    for (int64_t rank = 0; rank < call->ranks; rank++)
        if (rank != call->rank)
            *value = kind == SUM ? *value + all[rank] : all[rank] > *value ? all[rank] : *value;
    return DONE;
}

/* Machines may differ in how they run. Data may not: each rank reads its share of the same rows. */
static bool may_differ(const gbt_key *key) {
    return (strcmp(key->group, "Execution") == 0 && strcmp(key->name, "checkpoint") != 0) ||
           key->role == GBT_KEY_FOREIGN || strcmp(key->name, "verbosity") == 0;
}

static int64_t print_values(const settings *keys, const gbt_key *key, FILE *text) {
    int64_t size = 0;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (strchr(key->name, '[') ? is_validation_set(item)
                                   : item->value && strcmp(item->key, key->name) == 0)
            size += fprintf(text, "%s=%s\n", item->key, item->value);
    return size;
}

static outcome check_same_request(const job *call) {
    enum { MOST_KEYS = 512 };
    char *bytes = NULL;
    size_t size;
    FILE *text = open_memstream(&bytes, &size);
    if (!text)
        return COMPLAIN(FAILED, "out of memory");
    int64_t sizes[1 + MOST_KEYS] = {0}, rank = 0, part = 0;
    sizes[0] = fprintf(text, "%d %s", call->settings.xgboost_form, call->command->name);
    gbt_key key;
    for (int i = 0; i < MOST_KEYS && gbt_key_at(i, &key); i++)
        sizes[1 + i] = may_differ(&key) ? 0 : print_values(&call->settings, &key, text);
    const bool written = !ferror(text), closed = fclose(text) == 0;
    const outcome result =
        written && closed && bytes
            ? checked(gbt_comm_compare(call->comm, bytes, sizes, 1 + MOST_KEYS, &rank, &part))
            : COMPLAIN(FAILED, "out of memory");
    free(bytes);
    if (result != DONE || rank == 0 || rank != call->rank)
        return result;
    return COMPLAIN(
        WRONG_CALL,
        "%s differs from worker 0's; give every worker the same command, config file and "
        "arguments",
        gbt_key_at(part - 1, &key) ? key.name : "the command");
}

outcome ranks_check_model(const job *call, const char *path) {
    if (call->ranks == 1)
        return DONE;
    gbt_bytes model;
    int64_t rank = 0, part;
    CALL(gbt_model_export_bytes(call->model, "ubj", &model));
    const outcome result =
        checked(gbt_comm_compare(call->comm, model.data, &model.size, 1, &rank, &part));
    gbt_bytes_free(&model);
    if (result != DONE || rank == 0 || rank != call->rank)
        return result;
    return COMPLAIN(FAILED, "%s differs from worker 0's; copy it to every machine", path);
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

static bool names_a_worker(const char *text) {
    while ((text = strstr(text, "worker ")))
        if (isdigit((unsigned char)*(text += strlen("worker "))))
            return true;
    return false;
}

outcome ranks_leave(job *call, outcome result) {
    result = agree(call, result);
    gbt_comm_info info = {.speaks = true};
    (void)gbt_comm_describe(call->comm, &info);
    const bool tells_rank = call->comm && result < SIGNALLED && !names_a_worker(complaint());
    if (result != DONE && info.speaks)
        print_complaint(tells_rank ? text_of("worker %lld: ", (long long)call->rank) : "");
    part(call);
    return result;
}
