/* The check of each memory access that a kernel makes: where it goes, and whether it races. */
#ifndef GBT_SIM_RACE_H
#define GBT_SIM_RACE_H

#include <stddef.h>

/* The events that order accesses. The last is about the running warp. */
void race_begin_launch(void);
void race_begin_block(void);
void race_sync_block(void);
void race_sync_lanes(unsigned mask);

/* Each faults unless the running thread may do this. `code` is the address of the instruction. */
void race_check_read(const void *address, size_t bytes, const void *code);
void race_check_write(const void *address, size_t bytes, const void *code);
void race_check_atomic(const void *address, size_t bytes, const void *code);

#endif
