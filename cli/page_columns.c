/* The page's account of what was understood of the data. */
#include <math.h>
#include <stdlib.h>

#include "html.h"
#include "page.h"

enum { MOST_COLUMNS = 1000, OPEN_COLUMNS = 40, MOST_LEVELS = 8 };

static void print_values(FILE *page, const gbt_column *column) {
    for (int64_t i = 0; i < column->level_count && i < MOST_LEVELS; i++)
        html_name(page, i ? " <span class=\"soft\">&middot;</span> " : "", column->levels[i], "");
    if (column->level_count > MOST_LEVELS) {
        fputs(" <span class=\"soft\">and ", page);
        html_count(page, column->level_count - MOST_LEVELS);
        fputs(" more</span>", page);
    }
    if (column->low < column->high)
        fprintf(page, "%.7g to %.7g", column->low, column->high);
    else if (!isnan(column->low))
        fprintf(page, "only %.7g", column->low);
}

static void print_kind(FILE *page, const gbt_column *column) {
    const bool one = column->level_count == 1;
    if (column->feature < 0)
        fprintf(page, "<span class=\"role\">%s</span>%s", column->role,
                column->level_count ? ", " : "");
    if (column->level_count > 0) {
        html_count(page, column->level_count);
        fputs(column->feature < 0 ? one ? " class" : " classes"
              : one               ? " category"
                                  : " categories",
              page);
    } else if (column->feature >= 0) {
        fputs(column->categorical ? "categories" : "number", page);
    }
}

static void print_column(FILE *page, const gbt_column *column, int64_t index) {
    if (column->name && column->name[0])
        html_name(page, "<tr><td>", column->name, "<td>");
    else if (column->feature >= 0)
        fprintf(page, "<tr><td>f%lld<td>", (long long)column->feature);
    else
        fprintf(page, "<tr><td>column %lld<td>", (long long)index);
    print_kind(page, column);
    fputs("<td class=\"n\">", page);
    if (column->missing > 0)
        html_count(page, column->missing);
    fputs("<td>", page);
    print_values(page, column);
    fputs("\n", page);
}

static void print_table(FILE *page, const gbt_column *columns, int64_t first, int64_t end) {
    fputs("<table class=\"columns\"><tr><th>Column<th>Read as<th class=\"n\">Missing<th>Values\n",
          page);
    for (int64_t i = first; i < end; i++)
        print_column(page, &columns[i], i);
    fputs("</table>\n", page);
}

static void print_tables(FILE *page, const gbt_column *columns, int64_t count) {
    print_table(page, columns, 0, count < OPEN_COLUMNS ? count : OPEN_COLUMNS);
    if (count <= OPEN_COLUMNS)
        return;
    const int64_t listed = count < MOST_COLUMNS ? count : MOST_COLUMNS;
    fprintf(page, "<details><summary>%lld more", (long long)(listed - OPEN_COLUMNS));
    if (count > listed) {
        fputs(", of ", page);
        html_count(page, count);
        fputs(" in all", page);
    }
    fputs("</summary>", page);
    print_table(page, columns, OPEN_COLUMNS, listed);
    fputs("</details>\n", page);
}

static outcome print_each(const job *call, FILE *page) {
    int64_t count;
    gbt_column *columns = calloc(MOST_COLUMNS, sizeof *columns);
    if (!columns)
        return NO_MEMORY();
    const outcome result =
        checked(gbt_dataset_columns(call->data, call->params, columns, MOST_COLUMNS, &count));
    if (result == DONE)
        print_tables(page, columns, count);
    free(columns);
    return result;
}

outcome page_print_columns(const job *call, FILE *page) {
    gbt_dataset_facts facts;
    CALL(gbt_dataset_describe(call->data, &facts));
    fputs("<section><h2>What was read</h2><ul>\n", page);
    for (int64_t i = 0; i < facts.note_count; i++)
        html_name(page, "<li>", facts.notes[i], "\n");
    fputs("</ul>\n", page);
    if (call->command->run != run_predict) /* which keeps no rows */
        STEP(print_each(call, page));
    fputs("</section>\n", page);
    return DONE;
}
