/* Grown trees as bytes. */
#ifndef GBT_BOOST_CHECKPOINT_TREE_BYTES_H
#define GBT_BOOST_CHECKPOINT_TREE_BYTES_H

#include "base/bytes.h"
#include "model/model.h"
#include "tree/backend.h"

void tree_put(const tree *self, byte_buffer *out);

/* Marks `in` as failed unless it holds a tree on the features of `job`, and itself fails only if
 * memory runs out. The caller frees `result` in any case. */
gbt_status tree_take(byte_reader *in, const training_job *job, int32_t output, tree *result);

#endif
