/* The names of the columns that predict writes. */
#ifndef GBT_CLI_HEADER_H
#define GBT_CLI_HEADER_H

#include "command.h"

/* Writes one line of CSV, for rows of `width` values. */
outcome write_header(const job *call, int64_t width, gbt_output *output);

#endif
