/* Tells a file's decimal mark and thousands separators from the numbers in its first rows. */
#include "io/csv/csv.h"

void marks_note(column_marks *self, span number, int64_t line) {
    const number_form form = number_form_of(number);
    const int mark = form.mark == ',' ? MARK_COMMA : MARK_POINT;
    self->grouped |= form.grouped;
    self->whole |= span_whole_number(number) > 0;
    self->decimal[mark] |= form.mark && !form.doubtful;
    if (form.doubtful && !self->doubtful[mark])
        self->doubtful[mark] = line;
    if (form.doubtful && number.end[-1] == '0' && !self->padded[mark])
        self->padded[mark] = line;
}

/* Of all columns. A mark is doubtful only where its column has no decimals of the other kind. */
static column_marks pooled(const csv *self) {
    column_marks all = {0};
    for (const column_marks *own = self->marks; own < self->marks + self->set.width; own++) {
        all.grouped |= own->grouped;
        for (int mark = 0; mark < MARKS; mark++) {
            all.decimal[mark] |= own->decimal[mark];
            all.doubtful[mark] |= own->doubtful[mark] && !own->decimal[!mark];
        }
    }
    return all;
}

number_style marks_style(const csv *self) {
    const decimal_mark given = self->owner->params->decimal_mark;
    if (given != DECIMAL_AUTO)
        return given == DECIMAL_COMMA ? STYLE_GROUPED_COMMA : STYLE_GROUPED_POINT;
    const column_marks all = pooled(self);
    const bool points = all.decimal[MARK_POINT], commas = all.decimal[MARK_COMMA];
    if (commas && !points)
        return all.grouped || (all.doubtful[MARK_POINT] && self->separator != ',')
                   ? STYLE_GROUPED_COMMA
                   : STYLE_EITHER;
    const bool usual = points || self->separator == ','; /* the point is the decimal mark */
    if (usual && !commas && (all.grouped || all.doubtful[MARK_COMMA]))
        return STYLE_GROUPED_POINT;
    const bool unsettled = all.grouped || all.doubtful[MARK_POINT] || all.doubtful[MARK_COMMA];
    return self->separator == ';' || (!usual && unsettled) ? STYLE_EITHER : STYLE_POINT;
}

/* Where a number such as 1.250 may not be the decimal that it would be read as, or 0. No program
 * writes both that and 800 in one column unless the point groups thousands. And files with
 * semicolons mostly have decimal commas, while others have points. */
static int64_t doubtful_line(const csv *self, const column_marks *own, const column_marks *all) {
    const int foreign = self->separator == ';' ? MARK_POINT : MARK_COMMA;
    for (int mark = 0; mark < MARKS; mark++)
        if (own->whole && own->padded[mark] && !own->decimal[mark])
            return own->padded[mark];
    return all->decimal[MARK_POINT] || all->decimal[MARK_COMMA] ? 0 : own->doubtful[foreign];
}

static void check_column(const csv *self, int32_t column, const column_marks *all) {
    const int64_t line = doubtful_line(self, &self->marks[column], all);
    if (line)
        input_fault(
            &self->owner->file, line,
            "the marks in column %s could separate thousands or decimals; say which mark is "
            "the decimal one with decimal_mark=comma or decimal_mark=point",
            columns_name(&self->set, column).text);
}

void marks_check_columns(const csv *self) {
    const column_set *set = &self->set;
    if (self->owner->style != STYLE_EITHER)
        return;
    const column_marks all = pooled(self);
    for (int32_t i = 0; i < set->wanted_count; i++)
        if (set->wanted[i].role != ROLE_GROUP)
            check_column(self, set->wanted[i].column, &all);
    for (int32_t i = 0; i < set->fields.count; i++)
        if (set->fields.items[i].kind == FIELD_NUMBER)
            check_column(self, set->fields.items[i].column, &all);
}

gbt_status marks_settle(const csv *self, number_reader *numbers) {
    reading *owner = self->owner;
    int64_t first[MARKS] = {INT64_MAX, INT64_MAX};
    for (int t = 0; t < owner->threads; t++) {
        first[MARK_POINT] = min_i64(first[MARK_POINT], owner->per_thread[t].numbers.point_line);
        first[MARK_COMMA] = min_i64(first[MARK_COMMA], owner->per_thread[t].numbers.comma_line);
    }
    TRY(share_least(owner->params->cluster, first, MARKS));
    *numbers = number_reader_start(owner->style);
    if (owner->style == STYLE_EITHER)
        numbers->mark = first[MARK_COMMA] < first[MARK_POINT] ? ',' : '.';
    if (first[MARK_POINT] < INT64_MAX && first[MARK_COMMA] < INT64_MAX)
        input_fault(&owner->file, max_i64(first[MARK_POINT], first[MARK_COMMA]),
                    "numbers have a point on %s and a comma on %s; use one decimal mark "
                    "throughout, or if the other separates thousands, add decimal_mark=comma or "
                    "decimal_mark=point",
                    input_line_name(&owner->file, first[MARK_POINT]).text,
                    input_line_name(&owner->file, first[MARK_COMMA]).text);
    return GBT_OK;
}
