/* Lets the ranks that read one input agree. Every function is collective, and does little or
 * nothing if `cluster` is NULL. */
#ifndef GBT_IO_SOURCE_SHARE_H
#define GBT_IO_SOURCE_SHARE_H

#include "base/bytes.h"
#include "collective/gather.h"
#include "io/columns/dictionary.h"
#include "io/source/input.h"

#define READING_STEP "reading the data"

/* Each replaces `values` by their sums, or their least, over all ranks. */
gbt_status share_sums(communicator *cluster, int64_t *values, int64_t count);
gbt_status share_least(communicator *cluster, int64_t *values, int64_t count);

/* Frees what this rank wrote, and calls `take` on each other rank's bytes, in order, until they are
 * used up. */
typedef gbt_status bytes_taker(void *context, byte_reader *bytes);
gbt_status share_bytes(communicator *cluster, byte_buffer *mine, bytes_taker *take, void *context);

/* Gives every rank the earliest fault. */
gbt_status share_fault(communicator *cluster, input *file);

/* Gives every rank the GBT_ERROR_DATA of the first that has one, and names it. Other failures are a
 * rank's own, and are returned at once. */
gbt_status share_refusal(communicator *cluster, gbt_status status);

/* Adds the other ranks' sightings. */
gbt_status dictionary_share(dictionary *self, communicator *cluster);

void dictionary_put(const dictionary *self, byte_buffer *bytes);
/* Adds the sightings that dictionary_put wrote. */
gbt_status dictionary_take(dictionary *self, byte_reader *bytes);

#endif
