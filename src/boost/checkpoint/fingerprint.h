/* What makes two trainings the same one, wherever they run: named digests of their parameters and
 * data. The names are stored in checkpoints, so they never change. */
#ifndef GBT_BOOST_CHECKPOINT_FINGERPRINT_H
#define GBT_BOOST_CHECKPOINT_FINGERPRINT_H

#include "base/bytes.h"
#include "boost/train/trainer.h"

/* Collective: writes that of a trainer that has no round of its own yet. It leaves out num_round.
 */
gbt_status fingerprint_put(trainer *loop, byte_buffer *out);

enum { DIFFERENCE_SIZE = 1024 };

/* Names the keys that differ, or else the first difference in the data, from which others may
 * follow. The text is empty if there is none. `stored` is marked as failed if it is no fingerprint.
 */
void fingerprint_compare(byte_reader *stored, byte_reader own, char text[DIFFERENCE_SIZE]);

#endif
