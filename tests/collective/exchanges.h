/* Every kind of exchange, checked by each of a job's ranks. */
#ifndef GBT_TESTS_COLLECTIVE_EXCHANGES_H
#define GBT_TESTS_COLLECTIVE_EXCHANGES_H

#include "gbt/gbt.h"

/* A worker_main: on the workers themselves, and then on 1, 2, 3 .. ranks of each. */
bool check_exchanges(gbt_comm *comm, const void *unused);

#endif
