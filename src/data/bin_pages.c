/* Advice on a mapped matrix, by madvise. Advice that is refused only costs time. */
#include "data/binned.h"

#include <sys/mman.h>
#include <unistd.h>

/* One call fetches no more than the disk's read-ahead, which is usually at least this. */
enum { FETCH_BYTES = 128 << 10 };

static void advise(void *start, int64_t bytes, page_advice advice) {
    const int64_t before = (int64_t)((uintptr_t)start % (uintptr_t)getpagesize());
    const int64_t end = bytes > 0 ? before + bytes : 0;
    const int64_t step = advice == PAGES_FETCH ? FETCH_BYTES : end;
    for (int64_t at = 0; at < end; at += step)
        (void)madvise((char *)start - before + at, (size_t)min_i64(step, end - at),
                      advice == PAGES_FETCH ? MADV_WILLNEED : MADV_DONTNEED);
}

void bin_pages_advise(const bin_layout *layout, const bin_matrix *rows, bool tiles,
                      const bool *features, page_advice advice) {
    if (!rows->paged)
        return;
    for (int32_t t = 0; tiles && t < layout->tile_count; t++)
        advise(tile_cells(rows, &layout->tiles[t]), rows->rows * layout->tiles[t].stride, advice);
    bool entries = false;
    for (int32_t f = 0; f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        if (features && !features[f])
            continue;
        if (feature->cell_bytes)
            advise(column_cells(rows, feature), rows->rows * feature->cell_bytes, advice);
        else
            entries = true;
    }
    if (!entries)
        return;
    advise(rows->entries + rows->row_start[0], bin_matrix_entries(rows) * (int64_t)sizeof(int32_t),
           advice);
    advise(rows->row_start, (rows->rows + 1) * (int64_t)sizeof(int64_t), advice);
}

void bin_pages_prefer_huge(const bin_layout *layout, const bin_matrix *matrix) {
    enum { MOST_TILES = 4 };
    if (matrix->paged && layout->tile_count <= MOST_TILES)
        (void)madvise(matrix->tiles, (size_t)(matrix->padded_rows * layout->tile_bytes),
                      MADV_HUGEPAGE);
}
