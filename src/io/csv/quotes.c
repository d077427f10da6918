/* Deals with the quotes of CSV records and cells. */
#include "io/csv/csv.h"

bool csv_is_blank(span record, char separator) {
    int quotes = 0; /* in this cell */
    for (const char *at = record.begin; at < record.end; at++) {
        if (*at == separator && quotes != 1)
            quotes = 0;
        else if (*at == '"' ? ++quotes > 2 : !is_space(*at))
            return false;
    }
    return quotes != 1;
}

bool csv_report_quote(input *file, const csv_record *record) {
    if (span_length(record->text) > MAX_RECORD)
        input_fault(file, record->line,
                    "a quote opens in this row, which then goes on for more than %d MiB; close or "
                    "remove the quote",
                    MAX_RECORD >> 20);
    else if (record->stray_line)
        input_fault(file, record->stray_line,
                    "a quote opens here and doesn't close at the end of its cell; close it, and "
                    "write a quote inside quotes twice");
    else if (record->open_line)
        input_fault(file, record->open_line,
                    "a quote opens here and is never closed; close or remove it");
    return span_length(record->text) > MAX_RECORD || record->stray_line || record->open_line;
}

span csv_unescape(span quoted) {
    char *begin = (char *)quoted.begin + 1, *out = begin;
    for (const char *at = begin, *last = quoted.end - 1; at < last; at++) {
        const int64_t plain = min_i64(find_quote(at) - at, last - at);
        memmove(out, at, (size_t)plain);
        out += plain;
        at += plain;
        if (at == last)
            break;
        at += at[0] == '"' || (at[0] == '\r' && at[1] == '\n');
        *out++ = (char)(*at == '\r' ? '\n' : *at);
    }
    return (span){begin, out};
}
