/* What the file system says of a file, by which a reader notices that it has changed. */
#ifndef GBT_IO_SOURCE_STAMP_H
#define GBT_IO_SOURCE_STAMP_H

#include <sys/stat.h>

#include "base/base.h"

#define FILE_CHANGED "the file changed while it was read; try again once it is complete"

typedef struct file_stamp {
    uint64_t content; /* a digest of its inode, its size and its time of modification */
    uint64_t rights;  /* of its links, its mode and its owner */
    uint64_t changed; /* of its time of change, which `cp -p` and `touch` can't set back */
} file_stamp;

static inline file_stamp stamp_of(const struct stat *file) {
    const int64_t content[] = {(int64_t)file->st_ino, file->st_size, file->st_mtim.tv_sec,
                               file->st_mtim.tv_nsec};
    const int64_t rights[] = {(int64_t)file->st_nlink, file->st_mode, file->st_uid, file->st_gid};
    const int64_t changed[] = {file->st_ctim.tv_sec, file->st_ctim.tv_nsec};
    return (file_stamp){digest_bytes(0, content, sizeof content),
                        digest_bytes(0, rights, sizeof rights),
                        digest_bytes(0, changed, sizeof changed)};
}

/* Whether the open file seems to be as it was. A new time of change counts against it, unless new
 * rights explain that, as when `mv` puts another file in its place, or the caller `has_checksums`.
 */
static inline bool stamp_holds(file_stamp before, int descriptor, bool has_checksums) {
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return false;
    const file_stamp now = stamp_of(&file);
    return now.content == before.content &&
           (has_checksums || now.changed == before.changed || now.rights != before.rights);
}

#endif
