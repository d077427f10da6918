/* The public functions that load, save, slice and describe models. */
#include "api/handles.h"
#include "boost/devices/devices.h"
#include "model/model_file.h"

gbt_status deliver_model(gbt_status status, model *made, gbt_model **result) {
    if (status == GBT_OK && (*result = ALLOCATE(gbt_model, 1))) {
        **result = (gbt_model){.model = *made};
        return GBT_OK;
    }
    model_free(made);
    return status == GBT_OK ? OUT_OF_MEMORY() : status;
}

gbt_status gbt_model_load(const char *path, gbt_model **booster) {
    CLEAR_RESULT(booster);
    NOT_NULL(path);
    model made = {0};
    return deliver_model(IN_DEFAULT_MODE(model_load(path, &made)), &made, booster);
}

gbt_status gbt_model_from_json(const char *text, int64_t size, gbt_model **booster) {
    CLEAR_RESULT(booster);
    NOT_NULL(text);
    REQUIRE(size >= 0, "size is negative");
    model made = {0};
    return deliver_model(IN_DEFAULT_MODE(model_from_json(text, size, &made)), &made, booster);
}

void gbt_model_free(gbt_model *booster) {
    if (!booster)
        return;
    model_layout_free(booster->layout);
    category_codes_free(booster->category_codes, booster->model.schema.features);
    model_free(&booster->model);
    memory_free(booster);
}

gbt_status gbt_model_save(const gbt_model *booster, const char *path) {
    NOT_NULL(booster);
    NOT_NULL(path);
    return IN_DEFAULT_MODE(model_save(&booster->model, path));
}

gbt_status gbt_model_check_save(const char *path) {
    NOT_NULL(path);
    return model_check_save(path);
}

gbt_status gbt_model_export(const gbt_model *booster, const char *format, const char *path) {
    NOT_NULL(booster);
    NOT_NULL(path);
    return IN_DEFAULT_MODE(model_export(&booster->model, format, TO_FILE(path)));
}

gbt_status gbt_model_dump(const gbt_model *booster, const gbt_dump *options, const char *path) {
    NOT_NULL(booster);
    NOT_NULL(path);
    return IN_DEFAULT_MODE(
        model_dump(&booster->model, options ? options : &(gbt_dump){0}, TO_FILE(path)));
}

/* Gives what was written to the caller if `status` is success, and frees it otherwise. */
static gbt_status deliver_bytes(gbt_status status, byte_buffer *written, gbt_bytes *result) {
    buffer_fail(written, status);
    buffer_append(written, "", 1);
    if (written->status == GBT_OK)
        *result = (gbt_bytes){written->bytes, written->size - 1};
    else
        memory_free(written->bytes);
    return written->status;
}

gbt_status gbt_model_export_bytes(const gbt_model *booster, const char *format, gbt_bytes *bytes) {
    NOT_NULL(bytes);
    *bytes = (gbt_bytes){0};
    NOT_NULL(booster);
    byte_buffer out = {0};
    return deliver_bytes(IN_DEFAULT_MODE(model_export(&booster->model, format, TO_MEMORY(&out))),
                         &out, bytes);
}

gbt_status gbt_model_dump_bytes(const gbt_model *booster, const gbt_dump *options,
                                gbt_bytes *bytes) {
    NOT_NULL(bytes);
    *bytes = (gbt_bytes){0};
    NOT_NULL(booster);
    const gbt_dump chosen = options ? *options : (gbt_dump){0};
    byte_buffer out = {0};
    return deliver_bytes(IN_DEFAULT_MODE(model_dump(&booster->model, &chosen, TO_MEMORY(&out))),
                         &out, bytes);
}

void gbt_bytes_free(gbt_bytes *bytes) {
    if (!bytes)
        return;
    memory_free(bytes->data);
    *bytes = (gbt_bytes){0};
}

gbt_status gbt_model_to_json(const gbt_model *booster, char *buffer, int64_t capacity,
                             int64_t *size) {
    NOT_NULL(booster);
    NOT_NULL(size);
    gbt_bytes text;
    TRY(gbt_model_export_bytes(booster, "json", &text));
    *size = text.size;
    if (buffer && *size <= capacity)
        memcpy(buffer, text.data, (size_t)*size);
    gbt_bytes_free(&text);
    REQUIRE(!buffer || *size <= capacity, "the buffer is too small");
    return GBT_OK;
}

gbt_status gbt_model_describe(const gbt_model *booster, gbt_model_facts *facts) {
    NOT_NULL(booster);
    NOT_NULL(facts);
    const model *self = &booster->model;
    *facts = (gbt_model_facts){.objective = self->objective->name,
                               .features = self->schema.features,
                               .outputs = self->outputs,
                               .rounds = model_rounds(self),
                               .feature_names = (const char *const *)self->schema.names.items,
                               .class_names = (const char *const *)self->schema.classes.items,
                               .class_count = self->schema.classes.count,
                               .has_best = self->stopped_early,
                               .best_iteration = self->best_iteration,
                               .best_score = self->best_score,
                               .parallel_trees = self->parallel_trees};
    return GBT_OK;
}

gbt_status gbt_model_slice(const gbt_model *booster, int64_t begin, int64_t end, int64_t step,
                           gbt_model **slice) {
    CLEAR_RESULT(slice);
    NOT_NULL(booster);
    REQUIRE(begin == (int32_t)begin && end == (int32_t)end && step == (int32_t)step,
            "begin, end and step must fit in 32 bits");
    model made = {0};
    return deliver_model(
        model_slice(&booster->model, (int32_t)begin, (int32_t)end, (int32_t)step, &made), &made,
        slice);
}

gbt_status gbt_model_importance(const gbt_model *booster, gbt_importance *items, int64_t capacity,
                                int64_t *count) {
    NOT_NULL(booster);
    NOT_NULL(count);
    gbt_importance *found;
    int32_t used;
    TRY(IN_DEFAULT_MODE(model_importance(&booster->model, &found, &used)));
    *count = used;
    if (items && used <= capacity)
        memcpy(items, found, (size_t)used * sizeof *found);
    memory_free(found);
    REQUIRE(!items || used <= capacity, "items is too small");
    return GBT_OK;
}
