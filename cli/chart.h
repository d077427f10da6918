/* Learning curves, as SVG within a web page. */
#ifndef GBT_CLI_CHART_H
#define GBT_CLI_CHART_H

#include "report.h"

/* Prints a figure for each metric, with a curve for each set and the best round marked. */
void chart_print_all(FILE *page, const report *done);

#endif
