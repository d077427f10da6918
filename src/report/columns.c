/* The page's account of what was understood of the data. */
#include <math.h>

#include "report/report.h"

enum { OPEN_COLUMNS = 40, MOST_CATEGORIES_SHOWN = 8 };

static void add_values(byte_buffer *page, const gbt_column *column) {
    for (int64_t i = 0; i < column->level_count && i < MOST_CATEGORIES_SHOWN; i++)
        html_name(page, i ? " <span class=\"soft\">&middot;</span> " : "", column->levels[i], "");
    if (column->level_count > MOST_CATEGORIES_SHOWN) {
        buffer_add(page, " <span class=\"soft\">and ");
        html_count(page, column->level_count - MOST_CATEGORIES_SHOWN);
        buffer_add(page, " more</span>");
    }
    if (column->low < column->high)
        buffer_format(page, "%.7g to %.7g", column->low, column->high);
    else if (!isnan(column->low))
        buffer_format(page, "only %.7g", column->low);
}

static void add_kind(byte_buffer *page, const gbt_column *column) {
    const bool one = column->level_count == 1;
    if (column->feature < 0)
        buffer_format(page, "<span class=\"role\">%s</span>%s", column->role,
                      column->level_count ? ", " : "");
    if (column->level_count > 0) {
        html_count(page, column->level_count);
        buffer_add(page, column->feature < 0 ? one ? " class" : " classes"
                         : one               ? " category"
                                             : " categories");
    } else if (column->feature >= 0) {
        buffer_add(page, column->categorical ? "categories" : "number");
    }
}

static void add_column(byte_buffer *page, const gbt_column *column, int64_t index) {
    if (column->name && column->name[0])
        html_name(page, "<tr><td>", column->name, "<td>");
    else if (column->feature >= 0)
        buffer_format(page, "<tr><td>f%lld<td>", (long long)column->feature);
    else
        buffer_format(page, "<tr><td>column %lld<td>", (long long)index);
    add_kind(page, column);
    buffer_add(page, "<td class=\"n\">");
    if (column->missing > 0)
        html_count(page, column->missing);
    buffer_add(page, "<td>");
    add_values(page, column);
    buffer_add(page, "\n");
}

static void add_table(byte_buffer *page, const gbt_column *columns, int64_t first, int64_t end) {
    buffer_add(
        page,
        "<table class=\"columns\"><tr><th>Column<th>Read as<th class=\"n\">Missing<th>Values\n");
    for (int64_t i = first; i < end; i++)
        add_column(page, &columns[i], i);
    buffer_add(page, "</table>\n");
}

static void add_tables(byte_buffer *page, const gbt_column *columns, int64_t count) {
    add_table(page, columns, 0, count < OPEN_COLUMNS ? count : OPEN_COLUMNS);
    if (count <= OPEN_COLUMNS)
        return;
    const int64_t listed = count < MOST_LISTED ? count : MOST_LISTED;
    buffer_format(page, "<details><summary>%lld more", (long long)(listed - OPEN_COLUMNS));
    if (count > listed) {
        buffer_add(page, ", of ");
        html_count(page, count);
        buffer_add(page, " in all");
    }
    buffer_add(page, "</summary>");
    add_table(page, columns, OPEN_COLUMNS, listed);
    buffer_add(page, "</details>\n");
}

void html_columns(byte_buffer *page, const report *self) {
    buffer_add(page, "<section><h2>What was read</h2><ul>\n");
    for (int64_t i = 0; i < self->data.note_count; i++)
        html_name(page, "<li>", self->data.notes[i], "\n");
    buffer_add(page, "</ul>\n");
    if (self->columns)
        add_tables(page, self->columns, self->column_count);
    buffer_add(page, "</section>\n");
}
