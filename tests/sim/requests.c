/* Lanes run one after another here, and together on hardware. So the nth time that each lane of a
 * warp has executed an instruction since they last met counts as one request. */
#include "sim/requests.h"

#include <stdlib.h>

#include "base/portable.h"
#include "sim/core.h"
#include "sim/grid.h"
#include "sim/spans.h"
#include "sim/warp.h"

enum { SITES = 1 << 14, BANKS = 32, BANK_BYTES = 4, MOST_UNITS = 1024 };

typedef struct request {
    unsigned lanes;
    uintptr_t first[SIM_WARP], end[SIM_WARP];
} request;

/* One instruction, as it is used on one kind of memory. */
typedef struct site {
    const void *code;
    access_kind kind;
    bool shared;
    size_t executed[SIM_WARP];
    request *requests; /* [count] */
    size_t count, capacity;
} site;

static site *sites[SITES], *open_sites[SITES];
static size_t site_count, open_count;
static uint32_t launch_number;

static sim_kernel_counts *running_counts(void) {
    return &sim_running.launch->kernel->counts;
}

void requests_begin_launch(void) {
    launch_number++;
}

static site *find_site(access use, bool shared) {
    size_t at = (uintptr_t)use.code % SITES;
    for (; sites[at]; at = (at + 1) % SITES)
        if (sites[at]->code == use.code && sites[at]->kind == use.kind &&
            sites[at]->shared == shared)
            return sites[at];
    if (++site_count == SITES)
        sim_fault("the kernels have too many instructions to count");
    sites[at] = sim_allocate(sizeof(site));
    *sites[at] = (site){.code = use.code, .kind = use.kind, .shared = shared};
    return sites[at];
}

static request *next_request(site *self, unsigned lane) {
    const size_t nth = self->executed[lane]++;
    if (nth < self->count)
        return &self->requests[nth];
    if (self->count++ == 0)
        open_sites[open_count++] = self;
    if (nth >= self->capacity || !self->requests) {
        self->capacity = 2 * nth + 1;
        request *more = sim_allocate(self->capacity * sizeof(request));
        if (self->requests)
            memcpy(more, self->requests, nth * sizeof(request));
        free(self->requests);
        self->requests = more;
    }
    self->requests[nth].lanes = 0;
    return &self->requests[nth];
}

static void touch_sectors(access use, sim_allocation *block) {
    if (!block->sectors)
        block->sectors = sim_allocate((block->size / SIM_SECTOR + 1) * sizeof *block->sectors);
    const size_t offset = (size_t)((const char *)use.address - block->start);
    for (size_t at = offset / SIM_SECTOR; at * SIM_SECTOR < offset + use.bytes; at++) {
        sector_use *last = &block->sectors[at];
        if (use.kind != WRITE && last->read != launch_number) {
            last->read = launch_number;
            running_counts()->sectors_read++;
        }
        if (use.kind != READ && last->written != launch_number) {
            last->written = launch_number;
            running_counts()->sectors_written++;
        }
    }
}

void requests_note(access use, sim_allocation *block) {
    const unsigned lane = sim_running.thread % SIM_WARP;
    request *joined = next_request(find_site(use, !block), lane);
    joined->lanes |= 1U << lane;
    joined->first[lane] = (uintptr_t)use.address;
    joined->end[lane] = (uintptr_t)use.address + use.bytes;
    if (block)
        touch_sectors(use, block);
}

/* Lists the sectors or words that the lanes touch, and returns their number. Those beyond the room
 * of the list, which only a long memcpy reaches, count as distinct. */
static int64_t list_units(const request *self, uintptr_t bytes, bool distinct, uintptr_t *units) {
    int64_t count = 0;
    FOR_EACH_LANE(lane, self->lanes) {
        for (uintptr_t unit = self->first[lane] / bytes; unit * bytes < self->end[lane]; unit++) {
            int64_t at = distinct ? min_i64(count, MOST_UNITS) : 0;
            while (at > 0 && units[at - 1] != unit)
                at--;
            if (at == 0 && count < MOST_UNITS)
                units[count] = unit;
            count += at == 0;
        }
    }
    return count;
}

/* A bank serves one word a pass. Lanes that load or store the same word share a pass, and lanes
 * that add to it don't. */
static int64_t bank_passes(const request *self, access_kind kind, int64_t *fewest) {
    uintptr_t words[MOST_UNITS];
    const int64_t count = min_i64(list_units(self, BANK_BYTES, kind != ATOMIC, words), MOST_UNITS);
    int64_t in_bank[BANKS] = {0}, passes = 0;
    for (int64_t i = 0; i < count; i++)
        passes = max_i64(passes, ++in_bank[words[i] % BANKS]);
    *fewest = divide_up(count, BANKS);
    return passes;
}

static void count_request(const site *place, const request *self, sim_kernel_counts *counts) {
    const int atomics = place->kind == ATOMIC ? __builtin_popcount(self->lanes) : 0;
    if (place->shared) {
        counts->shared_requests++;
        counts->shared_atomics += atomics;
        int64_t fewest, passes = bank_passes(self, place->kind, &fewest);
        *(atomics ? &counts->atomic_conflicts : &counts->bank_conflicts) += passes - fewest;
        spans_step(passes);
    } else {
        uintptr_t touched[MOST_UNITS];
        const int64_t sectors = list_units(self, SIM_SECTOR, true, touched);
        counts->global_requests++;
        counts->global_atomics += atomics;
        counts->sectors += sectors;
        spans_step(sectors);
    }
}

void requests_close(void) {
    while (open_count > 0) {
        site *place = open_sites[--open_count];
        for (size_t i = 0; i < place->count; i++)
            count_request(place, &place->requests[i], running_counts());
        place->count = 0;
        memset(place->executed, 0, sizeof place->executed);
    }
}
