/* Lets training finish its round when it is asked to stop. */
#ifndef GBT_CLI_SIGNALS_H
#define GBT_CLI_SIGNALS_H

#include <stdbool.h>

/* From now on the first SIGINT is only noted, and with `sigterm` so is every SIGTERM. One that the
 * program was started to ignore stays ignored. */
void signals_defer(bool sigterm);

/* The latest that was noted, or 0. */
int signals_noted(void);

#endif
