/* Builds Arrow's layouts by hand. */
#include "api/arrow_tables.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A cell is one of `kinds` values, or null. */
static const struct column {
    const char *name, *format;
    int bytes, kinds;
    bool nullable;
} columns[ARROW_COLUMNS] = {
    {"real", "g", 8, 9, false},   {"i8", "c", 1, 9, true},      {"u8", "C", 1, 9, true},
    {"i16", "s", 2, 9, true},     {"u16", "S", 2, 9, true},     {"i32", "i", 4, 9, true},
    {"u32", "I", 4, 9, true},     {"i64", "l", 8, 9, true},     {"u64", "L", 8, 9, true},
    {"f16", "e", 2, 5, true},     {"f32", "f", 4, 9, true},     {"f64", "g", 8, 9, true},
    {"flag", "b", 0, 2, true},    {"text", "u", 4, 5, true},    {"large", "U", 8, 5, true},
    {"view", "vu", 16, 5, true},  {"coded", "s", 2, 5, true},   {"code", "i", 4, 4, true},
    {"when", "tss:", 8, 9, true}, {"nothing", "n", 0, 1, true}, {"w", "f", 4, 9, false},
    {"animal", "u", 4, 3, false}, {"sold", "b", 0, 2, false},   {"query", "l", 8, 0, false}};

static const char *const words[] = {"eel", "a name that no view can hold", "Cat", "grün",
                                    " padded "};
static const uint16_t halves[] = {0xC500, 0x0001, 0x3555, 0x7BFF, 0x7C00};
static const double half_values[] = {-5, 0x1p-24, 0x1.554p-2, 65504, INFINITY};

_Atomic int live_batches;

int batch_column(const char *name) {
    int c = 0;
    while (strcmp(columns[c].name, name) != 0)
        c++;
    return c;
}

/* -1 for null. */
static int kind_at(int c, int64_t row) {
    uint64_t state = (uint64_t)((row + 100) * ARROW_COLUMNS + c) * 0x9E3779B97F4A7C15U;
    if (columns[c].kinds == 0)
        return (int)(row + 100) / 7;
    if (columns[c].format[0] == 'n' || (columns[c].nullable && draw_below(&state, 8) == 0))
        return -1;
    return (int)draw_below(&state, (uint32_t)columns[c].kinds);
}

/* Unsigned numbers reach their top bit, and signed ones go below zero. */
static double number_of(int c, int kind) {
    const struct column *own = &columns[c];
    if (own->format[0] == 'e')
        return half_values[kind];
    if (strchr("fg", own->format[0]))
        return own->bytes == 4 ? (float)(kind / 3.0) : kind / 3.0;
    return strchr("CSIL", own->format[0]) ? ldexp(kind, 8 * own->bytes - 4) : kind - 4;
}

static bool has_words(int c) {
    return strchr("uUv", columns[c].format[0]) || c == batch_column("coded");
}

const char *write_table(const char *path, int64_t first, int64_t end) {
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (int64_t row = first - 1; row < end; row++)
        for (int c = 0; c < ARROW_COLUMNS; c++) {
            const int kind = kind_at(c, row);
            if (row < first)
                fputs(columns[c].name, file);
            else if (kind >= 0 && columns[c].format[0] == 'b')
                fputs(kind ? "true" : "false", file);
            else if (kind >= 0 && has_words(c))
                fputs(words[kind], file);
            else if (kind >= 0)
                fprintf(file, "%.20g", number_of(c, kind));
            fputc(c + 1 < ARROW_COLUMNS ? ',' : '\n', file);
        }
    fclose(file);
    return path;
}

static char *new_buffer(test_batch *self, int slot, int which, int64_t bytes) {
    char *block = self->blocks[self->block_count++] = calloc((size_t)bytes + 1, 1);
    self->buffers[slot][which] = block + 1; /* unaligned */
    return block + 1;
}

static void put_word(char *item, int bytes, char *text, int64_t *used, const char *word) {
    const int64_t length = (int64_t)strlen(word);
    if (bytes == 16 && length <= 12)
        memcpy(mempcpy(item, &length, 4), word, (size_t)length);
    else if (bytes == 16)
        memcpy(item, (int32_t[]){(int32_t)length, 0, 0, (int32_t)*used}, 16);
    memcpy(text + *used, word, (size_t)length);
    *used += length;
    if (bytes < 16)
        memcpy(item + bytes, used, (size_t)bytes);
}

static void put_number(char *item, int c, int kind) {
    const double number = number_of(c, kind);
    const char format = columns[c].format[0];
    const uint64_t whole = c == batch_column("coded") ? (uint64_t)kind
                           : format == 'e'            ? halves[kind]
                           : number < 0               ? -(uint64_t)-number
                                                      : (uint64_t)number;
    const float single = (float)number;
    memcpy(item,
           format == 'g'   ? (const void *)&number
           : format == 'f' ? (const void *)&single
                           : &whole,
           (size_t)columns[c].bytes);
}

/* A slot beyond the columns is a dictionary, with the words in order. */
static void fill(test_batch *self, int slot, int c, int64_t first, int64_t length) {
    const int64_t offset = 1 + slot % 11, all = offset + length, bytes = columns[c].bytes;
    const bool strings = strchr("uUv", columns[c].format[0]);
    char *valid = new_buffer(self, slot, 0, all / 8 + 1),
         *items = new_buffer(self, slot, 1, (all + 1) * (bytes + 1));
    char *text = strings ? new_buffer(self, slot, 2, 32 * all) : NULL;
    int64_t used = 0;
    for (int64_t at = offset; at < all; at++) {
        const int kind =
            slot >= ARROW_COLUMNS ? (int)(at - offset) : kind_at(c, first + at - offset);
        valid[at / 8] = (char)(valid[at / 8] | (kind >= 0) << at % 8);
        if (strings)
            put_word(items + at * bytes, (int)bytes, text, &used, kind >= 0 ? words[kind] : "");
        else if (bytes == 0)
            items[at / 8] = (char)(items[at / 8] | (kind > 0) << at % 8);
        else
            put_number(items + at * bytes, c, kind >= 0 ? kind : 1);
    }
    if (bytes == 16)
        memcpy(new_buffer(self, slot, 3, 8), &used, 8);
    const bool empty = columns[c].format[0] == 'n';
    self->types[slot] = (struct ArrowSchema){.format = columns[c].format, .name = columns[c].name};
    self->arrays[slot] = (struct ArrowArray){.length = length,
                                             .null_count = -1,
                                             .offset = offset,
                                             .n_buffers = empty ? 0 : 2 + strings + (bytes == 16),
                                             .buffers = empty ? NULL : self->buffers[slot]};
}

static void release_array(struct ArrowArray *array) {
    test_batch *self = array->private_data;
    array->release = NULL;
    for (int i = 0; i < self->block_count; i++)
        free(self->blocks[i]);
    free(self);
    live_batches--;
}

static void release_type(struct ArrowSchema *type) {
    test_batch *owner = type->private_data;
    type->release = NULL;
    if (owner)
        release_array(&owner->array);
}

test_batch *batch_of(int64_t first, int64_t end) {
    enum { OFFSET = 3 };
    test_batch *self = calloc(1, sizeof *self);
    live_batches++;
    for (int c = 0; c < ARROW_COLUMNS; c++) {
        fill(self, c, c, first - OFFSET, end - first + OFFSET);
        self->type_list[c] = &self->types[c];
        self->array_list[c] = &self->arrays[c];
    }
    fill(self, ARROW_COLUMNS, batch_column("text"), 0, LENGTH(words));
    self->types[batch_column("coded")].dictionary = &self->types[ARROW_COLUMNS];
    self->arrays[batch_column("coded")].dictionary = &self->arrays[ARROW_COLUMNS];
    self->type = (struct ArrowSchema){.format = "+s",
                                      .n_children = ARROW_COLUMNS,
                                      .children = self->type_list,
                                      .release = release_type};
    self->array = (struct ArrowArray){.length = end - first,
                                      .offset = OFFSET,
                                      .n_buffers = 1,
                                      .n_children = ARROW_COLUMNS,
                                      .buffers = self->buffers[2 * ARROW_COLUMNS],
                                      .children = self->array_list,
                                      .release = release_array,
                                      .private_data = self};
    return self;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *type) {
    (void)stream;
    test_batch *owner = batch_of(0, 0);
    *type = owner->type;
    type->private_data = owner;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    test_stream *self = (test_stream *)stream;
    if (self->step < 0 && self->first > 0)
        return EIO;
    const int64_t end =
        self->first + llabs(self->step) < self->end ? self->first + llabs(self->step) : self->end;
    *array = self->first < end ? batch_of(self->first, end)->array : (struct ArrowArray){0};
    self->first = end;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the disk is gone";
}

static void release_stream(struct ArrowArrayStream *stream) {
    stream->release = NULL;
}

test_stream stream_of(int64_t first, int64_t end, int64_t step) {
    return (test_stream){
        {get_schema, get_next, get_last_error, release_stream, NULL}, first, end, step};
}
