/* Advice on a mapped matrix, by madvise. Advice that is refused only costs time. */
#include "data/binned.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/memory_limit.h"

enum {
    /* One call fetches no more than the disk's read-ahead, which is usually at least this. */
    FETCH_BYTES = 128 << 10,
    PIECE_BYTES = 512 << 10,
};

static void advise(const void *start, int64_t bytes, page_advice advice) {
    for (int64_t at = 0; advice == PAGES_FETCH && at < bytes; at += FETCH_BYTES)
        memory_advise((const char *)start + at, min_i64(FETCH_BYTES, bytes - at), MADV_WILLNEED);
    if (advice == PAGES_RELEASE || advice == PAGES_LEAVE)
        memory_page_out(start, bytes);
    if (advice == PAGES_ENTER || advice == PAGES_LEAVE)
        memory_fence(start, bytes, advice == PAGES_ENTER);
}

void bin_pages_advise(const bin_layout *layout, const bin_matrix *rows, bool tiles,
                      const bool *features, page_advice advice) {
    if (!rows->paged || (advice == PAGES_ENTER && !memory_limit()))
        return;
    for (int32_t t = 0; tiles && t < layout->tile_count; t++)
        advise(tile_cells(rows, &layout->tiles[t]), rows->rows * layout->tiles[t].stride, advice);
    bool entries = false;
    for (int32_t f = 0; f < layout->feature_count && !entries; f++) {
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
    const int64_t offsets = (rows->rows + 1) * (int64_t)sizeof(int64_t);
    if (advice == PAGES_ENTER) /* before they are read here */
        advise(rows->row_start, offsets, advice);
    advise(rows->entries + rows->row_start[0], bin_matrix_entries(rows) * (int64_t)sizeof(int32_t),
           advice);
    if (advice != PAGES_ENTER)
        advise(rows->row_start, offsets, advice);
}

gbt_status bin_pages_read(const bin_matrix *matrix, const void *start, int64_t bytes,
                          piece_reader *read, void *context) {
    const int64_t step = matrix->paged && memory_limit() ? PIECE_BYTES : bytes;
    gbt_status status = GBT_OK;
    for (int64_t at = 0; status == GBT_OK && at < bytes; at += step) {
        const char *piece = (const char *)start + at;
        const int64_t count = min_i64(step, bytes - at);
        if (matrix->paged)
            advise(piece, count, PAGES_ENTER);
        status = read(context, piece, count);
        if (matrix->paged)
            advise(piece, count, PAGES_LEAVE);
    }
    return status;
}

int64_t bin_pages_margin(int64_t arrays, int64_t ranks) {
    return arrays *
           (memory_limit() && arrays * ranks > MOST_FENCES ? FAULT_BYTES : 2L * getpagesize());
}

void bin_pages_prefer_huge(const bin_layout *layout, const bin_matrix *matrix) {
    enum { MOST_TILES = 4 };
    if (matrix->paged && layout->tile_count <= MOST_TILES)
        (void)madvise(matrix->tiles, (size_t)(matrix->padded_rows * layout->tile_bytes),
                      MADV_HUGEPAGE);
}
