/* The file of report=. */
#ifndef GBT_CLI_REPORT_FILE_H
#define GBT_CLI_REPORT_FILE_H

#include "command.h"

/* Saves a web page if the name ends in .html or .htm, and else JSON. Every rank calls it. */
outcome save_report(const job *call, const char *path);

#endif
