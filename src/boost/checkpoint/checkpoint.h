/* Checkpoints: what they hold, and their files. */
#ifndef GBT_BOOST_CHECKPOINT_CHECKPOINT_H
#define GBT_BOOST_CHECKPOINT_CHECKPOINT_H

#include <limits.h>
#include <pthread.h>

#include "boost/train/trainer.h"

/* folder.c: the folder that holds a job's checkpoints: numbered files of checksummed sections. */

/* Start from {0}. */
typedef struct checkpoint_folder {
    const char *path; /* borrowed; NULL until the folder is locked */
    int lock;         /* a descriptor */
    int64_t latest;   /* the number of the file that was last loaded or saved; 0 if none */
} checkpoint_folder;

/* Makes room for a file's bytes, for memory_free. Under a `max_memory` a large one goes to a
 * temporary file, so whoever goes through the bytes calls memory_set_aside after each piece. */
enum { CHECKPOINT_PIECE = 512 << 10 };
gbt_status checkpoint_allocate(const params *settings, int64_t size, char **bytes);

/* Creates the folder if it is absent, locks it if its file system can, and checks that it can be
 * written. Close it even after a failure. */
gbt_status checkpoint_folder_open(checkpoint_folder *self, const char *path);
void checkpoint_folder_close(checkpoint_folder *self);

/* Reads the highest-numbered file that is whole, and adds a note for each that it passes over.
 * `size` is 0 if the folder has none, and having only damaged ones is a failure. The caller frees
 * `bytes` and `notes` in any case. */
gbt_status checkpoint_folder_load(checkpoint_folder *self, const params *settings, char **bytes,
                                  int64_t *size, string_list *notes);

/* Writes a file's sections to `out`, which it may drain. That may have failed from the start. */
typedef void section_writer(byte_buffer *out, void *context);

/* Each begins a section: of the next `size` bytes that are written, or of these. */
void checkpoint_start_section(byte_buffer *out, int64_t size);
void checkpoint_put_section(byte_buffer *out, const void *bytes, int64_t size);

/* Writes a file of `count` sections atomically, and then removes all others but the one before.
 * `number` is above `latest`. `write` is always called. */
gbt_status checkpoint_folder_save(checkpoint_folder *self, int64_t number, int32_t count,
                                  section_writer *write, void *context);

/* Removes the checkpoints, and the folder if it has nothing else; unless a job is using it. */
void checkpoint_folder_remove(const char *path);

/* Finds the first `count` sections of a file; those that it lacks are failed. */
void checkpoint_sections(const char *bytes, int64_t size, byte_reader *sections, int32_t count);

/* recovery.c: what outlasts a training that ends early: its rounds, and where its checkpoints are.
 */

enum { ROOM_FOR_NAMES = 128 };

typedef struct gbt_recovery {
    /* Has a folder of automatic checkpoints for each training; or is empty. */
    char root[PATH_MAX - ROOM_FOR_NAMES];
    double created_at;

    pthread_mutex_t lock; /* guards the rest, and the model of `loop` */
    const trainer *loop;  /* while it trains */
    model kept;           /* after it has failed */
    int32_t kept_rounds;  /* beyond the input model's */
    char folder[PATH_MAX];
    int32_t saved_rounds; /* of the latest checkpoint in that; 0 if there is none */
    bool outgrown;        /* the checkpoints are automatic, and the training's model has it all */
} recovery;

/* `root` may be NULL. */
gbt_status recovery_init(recovery *self, const char *root);
void recovery_free(recovery *self);

/* Forgets any earlier training. This and the next four do nothing if `self` is NULL. */
void recovery_reset(recovery *self);

/* Lets other threads at the rounds of a trainer that is open, until recovery_release. */
void recovery_follow(recovery *self, trainer *loop);
void recovery_note_checkpoint(recovery *self, const checkpoint_folder *folder);

/* Ends that, and if the training has `failed`, takes the trainer's model. */
void recovery_release(recovery *self, trainer *loop, bool failed);

/* Takes the model of a training that has failed after all, leaving zeros. */
void recovery_keep(recovery *self, model *trained, int32_t rounds);

/* As gbt/recovery.h describes them. */
void recovery_describe(recovery *self, gbt_recovery_facts *facts);
gbt_status recovery_save(recovery *self, const char *path, int64_t *rounds);
void recovery_remove_checkpoints(recovery *self);

/* checkpoint.c: decides where and when a training is saved, and finds the checkpoint to resume.
 * Only the first worker touches the folder, which is `checkpoint` of the settings. Without that,
 * checkpoints are automatic if the request's recovery has a root, and no failure of their files
 * ends a training. checkpoints_free and train_note alone aren't collective. */

/* Start from {0}, and don't move it. */
typedef struct checkpoints {
    checkpoint_folder folder;
    char path[PATH_MAX];     /* of that; an automatic one is named after the fingerprint */
    char *loaded;            /* [loaded_size]: the latest whole file, until it is resumed */
    int64_t loaded_size;     /* 0 if there is none */
    byte_buffer fingerprint; /* empty until it is needed */
    byte_buffer scores;      /* of all of this training's rounds so far */
    double saved_at;         /* when the wait for the next save began */
} checkpoints;

/* Gives a line to the request's on_note. */
void train_note(const train_request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes the folder for this job, so that a bad one is refused before any work is done, and loads
 * its latest file, which sets `format_1`. Free `self` even after a failure. */
gbt_status checkpoints_open(checkpoints *self, train_request *request);
void checkpoints_free(checkpoints *self);

/* Finds what `format_1` will be, without taking the folder. */
gbt_status checkpoints_peek(const params *settings, bool *format_1);

/* Brings a trainer that was just opened to the latest whole checkpoint, if there is one, or to the
 * earlier round at which num_round or the callback stops it. */
gbt_status checkpoints_resume(checkpoints *self, trainer *loop);

/* Follows every round that was trained, and does what trainer_share_stop would. Saves if it is
 * time, or if the trainer is done. */
gbt_status checkpoints_end_round(checkpoints *self, trainer *loop);

/* content.c: a checkpoint holds each round's trees and scores, and the margins after the last.
 * Resuming replays those rounds through the trainer, which so rebuilds early stopping and dropout
 * by itself. */

/* Adds the latest round's scores to those that a checkpoint will hold. */
gbt_status checkpoint_note_scores(checkpoints *self, const trainer *loop);

/* Collective. A worker whose folder is open writes the file, and `written` says how that went. */
gbt_status checkpoint_write(checkpoints *self, trainer *loop, gbt_status *written);

/* Collective: resumes from the file that every worker has loaded. */
gbt_status checkpoint_replay(checkpoints *self, trainer *loop);

bool checkpoint_has_format_1(const checkpoints *self);

/* feature_digest.c: digests of a run's features as its trees see them: each value stands for its
 * bin. They are sums over rows, so that neither ranks nor the way in which rows or bins are stored
 * can matter. */

/* Collective. `digests` becomes [sets], in `memory`. With an input model each covers the margins
 * that it gives. If rows that must be binned again can't be, all workers get GBT_ERROR_DATA, and
 * the trainer can go on. */
gbt_status digest_features(trainer *loop, arena *memory, uint64_t **digests);

/* fingerprint.c: what makes two trainings the same one, wherever they run: named digests of their
 * parameters and data. The names are stored in checkpoints, so they never change. */

/* Collective: writes that of a trainer, which is the same after any round. It leaves out num_round.
 */
gbt_status fingerprint_put(trainer *loop, byte_buffer *out);

enum { DIFFERENCE_SIZE = 1024 };

/* Names the keys that differ, or else the first difference in the data, from which others may
 * follow. The text is empty if there is none. `stored` is marked as failed if it is no fingerprint.
 */
void fingerprint_compare(byte_reader *stored, byte_reader own, char text[DIFFERENCE_SIZE]);

/* tree_bytes.c: grown trees as bytes. */

void tree_put(const tree *self, byte_buffer *out);
int64_t tree_stored_size(const tree *self);

/* Marks `in` as failed unless it holds a tree on the features of `job`, and itself fails only if
 * memory runs out. The caller frees `result` in any case. */
gbt_status tree_take(byte_reader *in, const training_job *job, int32_t output, tree *result);

#endif
