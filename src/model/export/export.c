/* Saves a model in a file or in memory, as it is or changed so that another program predicts the
 * same from it. */
#include "model/export/export.h"

#include <locale.h>
#include <strings.h>

#include "io/output/output_file.h"

static gbt_status write_to_file(void *file, const void *bytes, size_t size) {
    return output_file_write(file, bytes, size);
}

static gbt_status write_file(const char *path, model_writer *write, const model *self,
                             const void *options) {
    output_file file;
    byte_buffer out = {
        .sink = write_to_file, .context = &file, .status = output_file_open(&file, path)};
    if (out.status == GBT_OK)
        write(&out, self, options);
    buffer_flush(&out);
    gbt_status status = out.status == GBT_OK ? output_file_commit(&file) : out.status;
    output_file_close(&file);
    memory_free(out.bytes);
    return status;
}

gbt_status save_written(destination to, model_writer *write, const model *self,
                        const void *options) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return OUT_OF_MEMORY();
    locale_t callers = uselocale(plain);
    if (to.memory)
        write(to.memory, self, options);
    gbt_status status = to.memory ? to.memory->status : write_file(to.path, write, self, options);
    uselocale(callers);
    freelocale(plain);
    return status;
}

typedef struct document_form {
    model_dialect dialect;
    bool binary;
} document_form;

/* A buffer that isn't drained would be copied each time that it doubles. */
static void reserve_document(byte_buffer *out, const model *self, bool binary) {
    enum { TREE_BYTES = 800, BINARY_NODE_BYTES = 34, TEXT_NODE_BYTES = 64 };
    int64_t nodes = 0;
    for (int64_t t = 0; t < self->tree_count; t++)
        nodes += self->trees[t].node_count;
    (void)buffer_reserve(out, (self->tree_count + 1) * TREE_BYTES +
                                  nodes * (binary ? BINARY_NODE_BYTES : TEXT_NODE_BYTES));
}

static void write_document(byte_buffer *out, const model *self, const void *options) {
    const document_form *form = options;
    if (!out->sink)
        reserve_document(out, self, form->binary);
    put_model(&(document){.out = out, .binary = form->binary}, self, form->dialect);
}

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

/* For a name that gets JSON for want of another format. */
static gbt_status check_may_hold_json(const char *path) {
    if (!ending_is_among(
            path,
            ".c .h .cc .cpp .hpp .cu .py .r .java .js .go .rs .sql .csv .html .xml .yaml .yml "))
        return GBT_OK;
    return FAIL(
        GBT_ERROR_ARGUMENT,
        "can't write %s: a model is saved as .json or .ubj, and can be exported from there as .c",
        path);
}

gbt_status model_check_save(const char *path) {
    TRY(check_may_hold_json(path));
    return output_file_check(path);
}

gbt_status model_save(const model *self, const char *path) {
    TRY(check_may_hold_json(path));
    return model_export(self, has_suffix(path, ".ubj") ? "ubj" : "json", TO_FILE(path));
}

static const char *reader_of(model_dialect dialect) {
    return dialect == DIALECT_TREELITE ? "Treelite" : "XGBoost 1.7";
}

/* An objective that the reader lacks is squared error to it, if the margin is the prediction. */
static gbt_status replace_objective(model *self, model_dialect dialect) {
    bool has_alphas = objective_alphas(self->objective, &self->loss) != NULL;
    if (has_alphas && self->outputs > 1)
        return FAIL(GBT_ERROR_MODEL,
                    "%s can't keep the %d outputs of %s in order, so it would predict other "
                    "values; train one model for each alpha, or use model_format=c",
                    reader_of(dialect), self->outputs, self->objective->name);
    if (has_alphas ||
        (dialect == DIALECT_TREELITE && self->objective->id == OBJECTIVE_ABSOLUTE_ERROR)) {
        self->objective = &objectives[OBJECTIVE_SQUARED_ERROR];
        self->loss.scale_pos_weight = 1;
    }
    return GBT_OK;
}

/* XGBoost 1.7 has one intercept for all outputs, so each goes into its output's first tree. */
static gbt_status fold_intercepts(model *self) {
    if (self->tree_count == 0)
        return FAIL(GBT_ERROR_MODEL, "XGBoost 1.7 needs trees to hold this model's several "
                                     "intercepts; train at least one round");
    objective_id id = self->objective->id;
    for (int32_t k = 0; k < self->outputs; k++) {
        const tree *first = &self->trees[(int64_t)k * self->parallel_trees];
        float margin = objective_base_margin(self->objective, self->base_scores[k]);
        for (tree_node *node = first->nodes; node < first->nodes + first->node_count; node++)
            if (!node->left)
                node->value = clamp_finite(node->value + margin);
        self->base_scores[k] = link_of(id) == LINK_LOGIT ? 0.5F : link_of(id) == LINK_LOG ? 1 : 0;
    }
    return GBT_OK;
}

/* Neither reader stops at a best round, so the rounds after it go. */
static gbt_status convert(const model *self, model_dialect dialect, model *copy) {
    TRY(model_copy(self, copy));
    if (self->schema.derives)
        return FAIL(GBT_ERROR_MODEL,
                    "the model tells apart numbers that a 32-bit float can't, so %s would predict "
                    "other values; use model_format=c, or subtract a constant from those columns "
                    "and train again",
                    reader_of(dialect));
    if (self->schema.missing.has_number)
        return FAIL(GBT_ERROR_MODEL,
                    "the model takes %.15g for a missing value, and %s wouldn't; add missing=nan, "
                    "and give that program the number with each table",
                    self->schema.missing.number, reader_of(dialect));
    model_truncate(copy, model_served_rounds(self));
    copy->stopped_early = false;
    TRY(replace_objective(copy, dialect));
    return dialect == DIALECT_XGBOOST1 && intercepts_differ(copy) ? fold_intercepts(copy) : GBT_OK;
}

static gbt_status save_converted(const model *self, model_dialect dialect, destination to) {
    model copy;
    gbt_status status = convert(self, dialect, &copy);
    if (status == GBT_OK)
        status = save_written(to, write_document, &copy,
                              &(document_form){dialect, has_suffix(to.path, ".ubj")});
    model_free(&copy);
    return status;
}

gbt_status model_export(const model *self, const char *format, destination to) {
    const char *path = to.path;
    if ((!format || !*format) && !has_suffix(path, ".c"))
        TRY(check_may_hold_json(path));
    if (!format || !*format)
        format = has_suffix(path, ".c") ? "c" : has_suffix(path, ".ubj") ? "ubj" : "json";
    bool json = strcmp(format, "json") == 0, binary = strcmp(format, "ubj") == 0;
    if ((json && has_suffix(path, ".ubj")) || (binary && has_suffix(path, ".json")))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "XGBoost goes by a file's name, and couldn't read model_format=%s from %s; end "
                    "the name in .%s",
                    format, path, format);
    if (json || binary)
        return save_written(to, write_document, self, &(document_form){DIALECT_CURRENT, binary});
    if (strcmp(format, "treelite") == 0)
        return save_converted(self, DIALECT_TREELITE, to);
    if (strcmp(format, "xgboost1") == 0)
        return save_converted(self, DIALECT_XGBOOST1, to);
    if (strcmp(format, "c") == 0)
        return save_written(to, write_source, self, NULL);
    return FAIL(GBT_ERROR_ARGUMENT,
                "model_format is '%.80s'; use json, ubj, treelite, xgboost1 or c", format);
}
