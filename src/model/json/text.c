/* Appends to a text, and sends it to its file. */
#include "model/json/text.h"

#include <json.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "io/output/output_file.h"

/* XGBoost refuses a file with the escapes \b or \f, so they take their long form. */
static void add_quoted(byte_buffer *self, const char *quoted) {
    while (*quoted) {
        size_t length = *quoted == '\\' ? 2 : strcspn(quoted, "\\");
        if (*quoted == '\\' && (quoted[1] == 'b' || quoted[1] == 'f'))
            buffer_add(self, quoted[1] == 'b' ? "\\u0008" : "\\u000c");
        else
            buffer_append(self, quoted, length);
        quoted += length;
    }
}

void text_quote(byte_buffer *self, const char *bytes, size_t length) {
    json_object *string =
        length < INT32_MAX ? json_object_new_string_len(bytes, (int)length) : NULL;
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        add_quoted(self, quoted);
    else
        buffer_fail(self, OUT_OF_MEMORY());
    json_object_put(string);
}

static gbt_status write_to_file(void *file, const void *bytes, size_t size) {
    return output_file_write(file, bytes, size);
}

gbt_status text_save(const char *path, model_writer *write, const model *self,
                     const void *options) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return OUT_OF_MEMORY();
    locale_t cluster = uselocale(plain);
    output_file file;
    byte_buffer out = {
        .sink = write_to_file, .context = &file, .status = output_file_open(&file, path)};
    if (out.status == GBT_OK)
        write(&out, self, options);
    buffer_flush(&out);
    gbt_status status = out.status == GBT_OK ? output_file_commit(&file) : out.status;
    output_file_close(&file);
    memory_free(out.bytes);
    uselocale(cluster);
    freelocale(plain);
    return status;
}
