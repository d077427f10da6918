/* The report as one web page, which loads nothing and runs no script. */
#ifndef GBT_CLI_PAGE_H
#define GBT_CLI_PAGE_H

#include "command.h"

/* Every rank of a job calls it, as the columns are described together. */
outcome page_print(const job *call, FILE *page);

/* Its section on the job's data, in page_columns.c. */
outcome page_print_columns(const job *call, FILE *page);

#endif
