/* A checkpoint file's frame, which is the same in every version: sections, and their checksum. */
#ifndef GBT_BOOST_CHECKPOINT_FRAME_H
#define GBT_BOOST_CHECKPOINT_FRAME_H

#include "base/bytes.h"
#include "io/output/output_file.h"

/* Writes all of the file, and commits it. */
gbt_status checkpoint_write(output_file *file, const byte_reader *sections, int64_t count);

bool checkpoint_is_whole(const char *bytes, int64_t size);

/* Finds the first `count` sections of a file; those that it lacks are failed. */
void checkpoint_sections(const char *bytes, int64_t size, byte_reader *sections, int32_t count);

#endif
