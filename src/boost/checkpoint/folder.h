/* The folder that holds a job's checkpoints: numbered files of checksummed sections. */
#ifndef GBT_BOOST_CHECKPOINT_FOLDER_H
#define GBT_BOOST_CHECKPOINT_FOLDER_H

#include "base/bytes.h"

/* Start from {0}. */
typedef struct checkpoint_folder {
    const char *path; /* borrowed; NULL until the folder is locked */
    int lock;         /* a descriptor */
    int64_t latest;   /* the number of the file that was last loaded or saved; 0 if none */
} checkpoint_folder;

/* Creates the folder if it is absent, locks it, and checks that it can be written. Close it even
 * after a failure. */
gbt_status checkpoint_folder_open(checkpoint_folder *self, const char *path);
void checkpoint_folder_close(checkpoint_folder *self);

/* Reads the highest-numbered file that is whole, and adds a note for each that it passes over.
 * `size` is 0 if the folder has none, and having only damaged ones is a failure. The caller frees
 * `bytes` and `notes` in any case. */
gbt_status checkpoint_folder_load(checkpoint_folder *self, char **bytes, int64_t *size,
                                  string_list *notes);

/* Writes a file atomically, and then removes all others but the one before. `number` is above
 * `latest`. */
gbt_status checkpoint_folder_save(checkpoint_folder *self, int64_t number,
                                  const byte_reader *sections, int32_t count);

#endif
