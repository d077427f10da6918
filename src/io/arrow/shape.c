/* Takes an Arrow table's columns and batches. */
#include "io/arrow/arrow.h"

#define WRONG(format, ...) FAIL(GBT_ERROR_DATA, "Arrow data: " format, __VA_ARGS__)

static gbt_status take_columns(column_set *set, const struct ArrowSchema *type, arrow_rows *self) {
    if (!type->release || !type->format || strcmp(type->format, "+s") != 0)
        return WRONG("the schema %s; export a record batch, a table or a struct array",
                     type->release ? "isn't a struct's" : "has been released");
    if (type->n_children < 1 || type->n_children > MAX_COLUMNS || !type->children)
        return WRONG("%lld columns; give from 1 to %d", (long long)type->n_children, MAX_COLUMNS);
    TRY(columns_start(set, (int32_t)type->n_children));
    self->columns = ALLOCATE(arrow_column, set->width);
    if (!self->columns)
        return OUT_OF_MEMORY();
    for (int32_t column = 0; column < set->width; column++) {
        const struct ArrowSchema *child = type->children[column];
        const span name = span_trim(span_of(child && child->name ? child->name : ""));
        if (!child || !child->format || find_invalid_text(name) != name.end)
            return WRONG("column %d has no type, or its name isn't UTF-8", column);
        TRY(columns_add_name(set, name));
        self->columns[column] = arrow_column_of(child, column);
        set->has_text[column] = arrow_has_text(&self->columns[column]);
    }
    return GBT_OK;
}

static gbt_status check_batch(const column_set *set, const struct ArrowArray *batch,
                              long long number) {
    if (!batch->release)
        return WRONG("batch %lld has been released", number);
    if (batch->length < 0 || batch->offset < 0 || batch->n_children != set->width ||
        !batch->children || (batch->null_count != 0 && (batch->n_buffers < 1 || !batch->buffers)))
        return WRONG("batch %lld isn't a struct array of the schema's %d columns", number,
                     set->width);
    return GBT_OK;
}

static gbt_status stream_status(struct ArrowArrayStream *stream, int error) {
    if (error == 0)
        return GBT_OK;
    char text[128];
    const char *message = stream->get_last_error(stream);
    return FAIL(GBT_ERROR_IO, "the Arrow stream failed: %s",
                message ? message : strerror_r(error, text, sizeof text));
}

static gbt_status take_stream(column_set *set, struct ArrowArrayStream *stream, arrow_rows *self) {
    if (!stream->release)
        return FAIL(GBT_ERROR_DATA, "the Arrow stream has been released");
    struct ArrowSchema type = {0};
    TRY(stream_status(stream, stream->get_schema(stream, &type)));
    gbt_status status = take_columns(set, &type, self);
    if (type.release)
        type.release(&type);
    TRY(status);
    self->owned = true;
    for (;;) {
        TRY(RESERVE(self->batches, self->batch_capacity, self->batch_count + 1));
        struct ArrowArray *batch = &self->batches[self->batch_count];
        *batch = (struct ArrowArray){0};
        TRY(stream_status(stream, stream->get_next(stream, batch)));
        if (!batch->release)
            return GBT_OK;
        TRY(check_batch(set, batch, self->batch_count++));
    }
}

static gbt_status take_array(column_set *set, const gbt_arrow *given, arrow_rows *self) {
    TRY(take_columns(set, given->schema, self));
    TRY(check_batch(set, given->array, 0));
    self->batches = memory_copy(given->array, 1, sizeof *given->array);
    self->batch_count = 1;
    return self->batches ? GBT_OK : OUT_OF_MEMORY();
}

/* All that the plan depends on. */
static int64_t column_kind(const arrow_reader *self, int32_t column) {
    const arrow_column *own = &self->rows->columns[column];
    return arrow_has_text(own) + 2 * !own->index_type + 4 * (own->type == ARROW_BOOL);
}

static gbt_status compare_columns(void *context, byte_reader *bytes) {
    const arrow_reader *self = context;
    const column_set *set = &self->set;
    if (take_number(bytes, 0, MAX_COLUMNS) != set->width)
        return WRONG("another worker hasn't this one's %d columns; give all one schema",
                     set->width);
    for (int32_t column = 0; column < set->width; column++)
        if (strcmp(take_text(bytes), set->names.items[column]) != 0 ||
            take_number(bytes, 0, INT64_MAX) != column_kind(self, column))
            return WRONG(
                "column %s has another name or type on another worker; give all one schema",
                columns_name(set, column).text);
    return GBT_OK;
}

gbt_status arrow_find_shape(arrow_reader *self) {
    column_set *set = &self->set;
    const gbt_arrow *given = set->owner->request->arrow;
    TRY(given->stream ? take_stream(set, given->stream, self->rows)
                      : take_array(set, given, self->rows));
    communicator *cluster = set->owner->params->cluster;
    if (worker_count(cluster) == 1)
        return GBT_OK;
    byte_buffer mine = {0};
    put_number(&mine, set->width);
    for (int32_t column = 0; column < set->width; column++) {
        put_text(&mine, set->names.items[column]);
        put_number(&mine, column_kind(self, column));
    }
    return share_bytes(cluster, &mine, compare_columns, self);
}
