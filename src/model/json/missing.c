/* Writes and reads which numbers stand for missing values. The number is a string, as a document's
 * own numbers are floats. */
#include "base/number.h"
#include "model/json/parts.h"

static const char zeros_key[] = "zeros_except";

void put_missing(document *doc, const model *self) {
    const missing_rule *rule = &self->schema.missing;
    if (rule->has_number) {
        char text[NUMBER_TEXT_SIZE];
        (void)format_double(rule->number, text);
        doc_text(doc, "number", text);
    }
    if (rule->zeros)
        PUT_ARRAY(doc, zeros_key, DOC_ANY, rule->written.count, doc_integer,
                  rule->written.items[i]);
}

gbt_status read_missing(const doc_value *source, model *result) {
    missing_rule *rule = &result->schema.missing;
    const span text = span_of(field_text(source, "number"));
    rule->has_number = field_find(source, "number") != NULL;
    if (rule->has_number &&
        (parse_double(text.begin, text.end, '.', &rule->number) != text.end || isnan(rule->number)))
        return DAMAGED("\"%.*s\" in gbt_missing is not a number in a string", SHOWN(text));
    rule->zeros = field_find(source, zeros_key) != NULL;
    doc_value list = {0};
    if (rule->zeros)
        TRY(field_array(source, zeros_key, &list));
    for (int32_t i = 0, f = -1; i < list.count; i++) {
        TRY(item_integer(&list, i, f + 1, result->schema.features - 1, &f));
        TRY(column_list_add(&rule->written, f));
    }
    return GBT_OK;
}
