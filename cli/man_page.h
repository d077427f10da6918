/* The manual page, gbt(1). */
#ifndef GBT_CLI_MAN_PAGE_H
#define GBT_CLI_MAN_PAGE_H

/* Writes its roff source to standard output. */
void print_man_page(void);

#endif
