/* Writes text as a cell of CSV. */
#ifndef GBT_CLI_CSV_CELL_H
#define GBT_CLI_CSV_CELL_H

/* The text, quoted if a reader would otherwise split, trim or skip it. For free(); NULL if memory
 * ran out. */
char *csv_cell(const char *text);

#endif
