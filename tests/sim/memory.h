/* Device and pinned memory: one arena of addresses for each device, and one for the host. All of
 * these need the simulator's lock. */
#ifndef GBT_SIM_MEMORY_H
#define GBT_SIM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/control.h"

/* Owners of memory other than the devices. */
enum { NO_DEVICE = -1, PINNED_HOST = SIM_MAX_DEVICES };

/* The last launches that read and wrote a sector. */
typedef struct sector_use {
    uint32_t read, written;
} sector_use;

typedef struct sim_allocation {
    char *start;
    size_t size;
    int owner;
    bool freeing;
    struct sim_allocation *next; /* in its arena, by address */
    struct history *history;     /* the race detector's record, made in the launch `history_of` */
    uint64_t history_of;
    sector_use *sectors; /* NULL until an access to it is counted */
} sim_allocation;

/* Whose arena the address is in; NO_DEVICE for pageable host memory. */
int sim_owner(const void *address);

/* The allocation that the address is in or just beside, or NULL. */
sim_allocation *sim_allocation_near(const void *address);

static inline bool sim_holds(const sim_allocation *block, const void *address, size_t bytes) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)block->start;
    return offset <= block->size && bytes <= block->size - offset;
}

/* Whether the bytes lie within one allocation of `owner`. */
bool sim_owns(int owner, const void *address, size_t bytes);

/* Makes this device's memory accessible, and no other's. */
void sim_expose(int device);

/* Poisoned memory, or NULL if the owner has too little left. */
void *sim_memory_take(int owner, size_t bytes);
void sim_memory_return(sim_allocation *block);
size_t sim_memory_left(int owner);

#endif
