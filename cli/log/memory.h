/* The program's own memory. */
#ifndef GBT_CLI_LOG_MEMORY_H
#define GBT_CLI_LOG_MEMORY_H

#include <gbt/gbt.h>

/* The text as gbt_quote gives it: itself, or a copy that lasts until free_all. */
const char *quoted(const char *text, gbt_quoting purpose);

#endif
