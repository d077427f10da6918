/* Makes and compares fingerprints. */
#include "boost/checkpoint/checkpoint.h"

#include <stdio.h>

#include "params/table.h"

/* A key at its default needs no counterpart, so releases may add and drop keys. */
typedef enum trait_kind { DEFAULT_KEY, CHANGED_KEY, OF_DATA } trait_kind;

typedef struct trait {
    const char *name;
    trait_kind kind;
    uint64_t digest;
} trait;

static void put_trait(byte_buffer *out, const char *name, trait_kind kind, uint64_t digest) {
    put_text(out, name);
    put_number(out, kind);
    put_number(out, (int64_t)digest);
}

/* An input model brings the objective's settings that weren't given. */
static void put_keys(const trainer *loop, byte_buffer *out) {
    const train_request *request = loop->run.request;
    params used = *request->params, defaults;
    params_init(&defaults);
    used.loss = loop->grown.loss;
    used.loss.max_delta_step = request->params->loss.max_delta_step;
    for (const param *key = param_table; key < param_table + param_count; key++) {
        if (!param_shapes_training(key) || strcmp(key->name, "num_round") == 0 ||
            strcmp(key->name, "nfold") == 0 || strcmp(key->name, "effort") == 0)
            continue;
        const uint64_t digest = param_digest(&used, key);
        put_trait(out, key->name,
                  digest == param_digest(&defaults, key) ? DEFAULT_KEY : CHANGED_KEY, digest);
    }
    /* Format 1 may lack this, so it needs no counterpart. */
    const bool unset[] = {!params_is_set(&used, "lambda"),
                          !params_is_set(&used, "min_child_weight")};
    if (loop->run.penalty_scale < 1)
        put_trait(out, "which of lambda and min_child_weight are set", DEFAULT_KEY,
                  digest_bytes(0, unset, sizeof unset));
    put_trait(out, "model_in", CHANGED_KEY, model_digest(request->model_in));
}

static uint64_t digest_texts(uint64_t digest, const string_list *texts) {
    for (int64_t i = 0; i < texts->count; i++)
        digest = digest_bytes(digest, texts->items[i], strlen(texts->items[i]) + 1);
    return digest;
}

static void put_columns(const schema *columns, byte_buffer *out) {
    uint64_t categories = 0;
    for (int32_t f = 0; columns->kinds && f < columns->features; f++)
        if (is_categorical(columns, f))
            categories =
                digest_texts(digest_bytes(categories, &f, sizeof f), &columns->kinds[f].categories);
    put_trait(out, "the number of features", OF_DATA, (uint64_t)columns->features);
    put_trait(out, "the features' names", OF_DATA, digest_texts(0, &columns->names));
    put_trait(out, "the categories", OF_DATA, categories);
    put_trait(out, "the classes", OF_DATA, digest_texts(0, &columns->classes));
}

static uint64_t digest_floats(const float *values, int64_t count) {
    return values ? digest_bytes(0, values, (size_t)count * sizeof *values) : 0;
}

static uint64_t digest_weights(const table *data) {
    for (int64_t row = 0; data->weights && row < data->rows; row++)
        if (data->weights[row] != 1)
            return digest_floats(data->weights, data->rows);
    return 0;
}

/* `name` is NULL for the training set. */
static void put_table(const table *data, const char *name, uint64_t features, byte_buffer *out) {
    const size_t query_bytes = (size_t)data->queries * sizeof *data->query_start;
    const struct {
        const char *name;
        uint64_t digest;
    } parts[] = {
        {"number of rows", (uint64_t)data->rows},
        {"labels", digest_floats(data->labels, data->rows * max_i32(data->label_columns, 1))},
        {"weights", digest_weights(data)},
        {"queries", digest_bytes(0, data->query_start, query_bytes)},
        {"base margins",
         digest_floats(data->base_margins, data->rows * max_i32(data->margin_columns, 1))},
        {"features", features}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char title[DIFFERENCE_SIZE];
        if (name)
            (void)snprintf(title, sizeof title, "the %s of the validation set \"%s\"",
                           parts[i].name, name);
        else
            (void)snprintf(title, sizeof title, "the %s of the training set", parts[i].name);
        put_trait(out, title, OF_DATA, parts[i].digest);
    }
}

/* `features` is [sets], of which the last may be rows that the training set holds out. */
static void put_data(const training_run *run, const uint64_t *features, byte_buffer *out) {
    const train_request *request = run->request;
    const uint64_t held = run->sets.held_out.rows > 0 ? features[run->sets.count - 1] : 0;
    put_trait(out, "the list of validation sets", OF_DATA, set_names_digest(request));
    put_columns(&run->sets.given->schema, out);
    put_table(run->sets.given, NULL, digest_bytes(held, features, sizeof *features), out);
    for (int32_t place = 1; place <= request->valid_count; place++)
        put_table(&run->sets.given[place], request->valid[place - 1].name, features[place], out);
}

/* These follow from the rest, unless another release derives them in another way. */
static void put_derived(const training_run *run, byte_buffer *out) {
    uint64_t metrics = 0;
    for (int32_t i = 0; i < run->scores.count; i++) {
        const char *name = run->scores.items[i].metric->name;
        metrics = digest_bytes(metrics, name, strlen(name) + 1);
    }
    put_trait(out, "the metrics", OF_DATA, metrics);
    put_trait(out, "the base score", OF_DATA, digest_floats(run->base_margins, run->outputs));
}

gbt_status fingerprint_put(trainer *loop, byte_buffer *out) {
    arena memory = {0};
    uint64_t *features;
    const gbt_status status = digest_features(loop, &memory, &features);
    if (status == GBT_OK) {
        put_keys(loop, out);
        put_data(&loop->run, features, out);
        put_derived(&loop->run, out);
    }
    arena_free(&memory);
    return status == GBT_OK ? out->status : status;
}

static bool take_trait(byte_reader *in, trait *result) {
    if (in->at == in->end)
        return false;
    result->name = take_text(in);
    result->kind = (trait_kind)take_number(in, DEFAULT_KEY, OF_DATA);
    result->digest = (uint64_t)take_number(in, INT64_MIN, INT64_MAX);
    return !in->failed;
}

/* Both sides have one order, so the search goes on from `next`, and only then from the start. */
static bool find_trait(byte_reader all, byte_reader *next, const char *name, trait *found) {
    for (int pass = 0; pass < 2; pass++, *next = all)
        while (take_trait(next, found))
            if (strcmp(found->name, name) == 0)
                return true;
    return false;
}

/* Adds the traits of `one` that `other` lacks and, with `values`, those that it has otherwise. */
static void add_differences(byte_reader *one, byte_reader other, bool values, char *text) {
    byte_reader next = other;
    for (trait own, found; take_trait(one, &own);) {
        const size_t length = strlen(text);
        if (own.kind == OF_DATA && length > 0)
            return;
        if (find_trait(other, &next, own.name, &found) ? values && found.digest != own.digest
                                                       : own.kind != DEFAULT_KEY)
            (void)snprintf(text + length, DIFFERENCE_SIZE - length, "%s%s", length ? ", " : "",
                           own.name);
    }
}

void fingerprint_compare(byte_reader *stored, byte_reader own, char text[DIFFERENCE_SIZE]) {
    byte_reader mine = own;
    text[0] = '\0';
    add_differences(&mine, *stored, true, text);
    add_differences(stored, own, false, text);
}
