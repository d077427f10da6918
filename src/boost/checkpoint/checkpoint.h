/* Checkpoints: what they hold, and their files. */
#ifndef GBT_BOOST_CHECKPOINT_CHECKPOINT_H
#define GBT_BOOST_CHECKPOINT_CHECKPOINT_H

#include "boost/train/trainer.h"

/* folder.c: the folder that holds a job's checkpoints: numbered files of checksummed sections. */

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

/* Finds the first `count` sections of a file; those that it lacks are failed. */
void checkpoint_sections(const char *bytes, int64_t size, byte_reader *sections, int32_t count);

/* checkpoint.c: saves a training, and takes it up again. A checkpoint holds each round's trees and
 * scores, and the margins after the last. Resuming replays those rounds through the trainer, which
 * so rebuilds early stopping and dropout by itself. Only the first worker touches the folder.
 * Without `checkpoint` in the settings, no function here saves or resumes. All but
 * checkpoints_free are collective. */

/* Start from {0}. */
typedef struct checkpoints {
    checkpoint_folder folder;
    char *loaded;        /* [loaded_size]: the latest whole file, until it is resumed */
    int64_t loaded_size; /* 0 if there is none */
    byte_buffer fingerprint;
    byte_buffer rounds; /* all of this training's so far */
    double saved_at;    /* the time of the last save, or else when boosting began */
} checkpoints;

/* Takes the folder for this job, so that a bad one is refused before any work is done, and loads
 * its latest file, which sets `format_1`. Free `self` even after a failure. */
gbt_status checkpoints_open(checkpoints *self, train_request *request);
void checkpoints_free(checkpoints *self);

/* Finds what `format_1` will be, without taking the folder. */
gbt_status checkpoints_peek(const params *settings, bool *format_1);

/* Brings a trainer that was just opened to the latest whole checkpoint, if there is one, or to the
 * earlier round at which num_round or the callback stops it. */
gbt_status checkpoints_resume(checkpoints *self, trainer *loop);

/* Follows every round that was trained. Saves if it is time, or if the trainer is done. */
gbt_status checkpoints_keep_round(checkpoints *self, trainer *loop);

/* feature_digest.c: digests of a run's features as its trees see them: each value stands for its
 * bin. They are sums over rows, so that neither ranks nor the way in which rows or bins are stored
 * can matter. */

/* Collective. `digests` becomes [sets], in `memory`. With an input model each covers the margins
 * that it gives. */
gbt_status digest_features(trainer *loop, arena *memory, uint64_t **digests);

/* fingerprint.c: what makes two trainings the same one, wherever they run: named digests of their
 * parameters and data. The names are stored in checkpoints, so they never change. */

/* Collective: writes that of a trainer that has no round of its own yet. It leaves out num_round.
 */
gbt_status fingerprint_put(trainer *loop, byte_buffer *out);

enum { DIFFERENCE_SIZE = 1024 };

/* Names the keys that differ, or else the first difference in the data, from which others may
 * follow. The text is empty if there is none. `stored` is marked as failed if it is no fingerprint.
 */
void fingerprint_compare(byte_reader *stored, byte_reader own, char text[DIFFERENCE_SIZE]);

/* tree_bytes.c: grown trees as bytes. */

void tree_put(const tree *self, byte_buffer *out);

/* Marks `in` as failed unless it holds a tree on the features of `job`, and itself fails only if
 * memory runs out. The caller frees `result` in any case. */
gbt_status tree_take(byte_reader *in, const training_job *job, int32_t output, tree *result);

#endif
