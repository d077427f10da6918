/* Appends to a text, and sends it to its file. */
#include "model/json/text.h"

#include <json.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

enum { DRAINED_SIZE = 1 << 18 };

void text_fail(model_text *self, gbt_status status) {
    if (self->status == GBT_OK)
        self->status = status;
}

bool text_reserve(model_text *self, size_t size) {
    if (self->status == GBT_OK)
        self->status = RESERVE(self->bytes, self->capacity, self->size + (int64_t)size);
    return self->status == GBT_OK;
}

void text_format(model_text *self, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_add(self, text);
}

/* XGBoost refuses a file with the escapes \b or \f, so they take their long form. */
static void add_quoted(model_text *self, const char *quoted) {
    while (*quoted) {
        size_t length = *quoted == '\\' ? 2 : strcspn(quoted, "\\");
        if (*quoted == '\\' && (quoted[1] == 'b' || quoted[1] == 'f'))
            text_add(self, quoted[1] == 'b' ? "\\u0008" : "\\u000c");
        else
            text_append(self, quoted, length);
        quoted += length;
    }
}

void text_quote(model_text *self, const char *bytes, size_t length) {
    json_object *string =
        length < INT32_MAX ? json_object_new_string_len(bytes, (int)length) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        add_quoted(self, quoted);
    else
        text_fail(self, OUT_OF_MEMORY());
    json_object_put(string);
}

static void flush(model_text *self) {
    if (self->status == GBT_OK)
        self->status = output_file_write(self->file, self->bytes, (size_t)self->size);
    self->size = 0;
}

void text_drain(model_text *self) {
    if (self->file && self->size >= DRAINED_SIZE)
        flush(self);
}

gbt_status text_save(const char *path, model_writer *write, const model *self,
                     const void *options) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return OUT_OF_MEMORY();
    locale_t cluster = uselocale(plain);
    output_file file;
    model_text out = {.file = &file, .status = output_file_open(&file, path)};
    if (out.status == GBT_OK)
        write(&out, self, options);
    flush(&out);
    gbt_status status = out.status == GBT_OK ? output_file_commit(&file) : out.status;
    output_file_close(&file);
    memory_free(out.bytes);
    uselocale(cluster);
    freelocale(plain);
    return status;
}
