/* Joins the memory accesses of a warp's lanes into the requests that hardware would make, and adds
 * their cost to the running kernel's counts. */
#ifndef GBT_SIM_REQUESTS_H
#define GBT_SIM_REQUESTS_H

#include "sim/memory.h"

typedef enum access_kind { READ, WRITE, ATOMIC } access_kind;

typedef struct access {
    access_kind kind;
    const void *address;
    size_t bytes;
    const void *code; /* the address of the instruction */
} access;

void requests_begin_launch(void);

/* An access of the running thread: to `block`, or to shared memory if that is NULL. */
void requests_note(access use, sim_allocation *block);

/* The running warp's lanes have all met, or ended: no later access joins an earlier one. */
void requests_close(void);

#endif
