/* Goes through the bins a page of rows at a time, with the next page on its way from the disk. */
#include <sys/resource.h>

#include "base/memory_limit.h"
#include "cpu/state.h"
#include "data/binned.h"

void cpu_allocate_pages(cpu_state *self) {
    const training_job *job = self->job;
    self->features_read = ARENA_ZEROED(&self->memory, bool, job->layout->feature_count);
    self->matrix = *job->matrix;
    if (!job->samples_features)
        return;
    const int64_t rows = divide_up(training_rows(job), self->partition.pages);
    self->matrix.padded_rows = padded(rows);
    self->matrix.columns = NULL;
    self->matrix.tiles =
        ARENA_ARRAY(&self->memory, uint8_t, self->matrix.padded_rows * job->tree_tile_bytes);
}

static void fill_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                     thread_scratch *scratch) {
    (void)context, (void)scratch;
    bin_matrix_fill_tiles(self->features, self->job->matrix, &self->matrix, first, first + count);
}

void cpu_fill_tiles(cpu_state *self, block_run blocks) {
    const int64_t first = block_first_row(self, blocks.first);
    self->matrix.first_row = -first; /* so that the page begins where the tiles do */
    for_runs(self, first, block_first_row(self, blocks.end), TASK_ROWS, fill_run, NULL);
}

static block_run blocks_of_page(const cpu_state *self, int32_t pages, int32_t page) {
    return (block_run){(int32_t)share_start(self->partition.blocks, pages, page),
                       (int32_t)share_start(self->partition.blocks, pages, page + 1)};
}

static void advise(const cpu_state *self, block_run blocks, bool tiles, const bool *features,
                   page_advice advice) {
    const bin_matrix rows = bin_matrix_view(self->job->matrix, block_first_row(self, blocks.first),
                                            block_first_row(self, blocks.end));
    bin_pages_advise(self->job->layout, &rows, tiles, features, advice);
}

/* Whether the process has read from a disk since it last asked. Fetching ahead what the kernel
 * has anyway takes a tenth of the time. */
static bool uses_disk(cpu_state *self) {
    struct rusage used = {0};
    (void)getrusage(RUSAGE_SELF, &used);
    const int64_t before = self->disk_reads;
    self->disk_reads = used.ru_inblock + used.ru_majflt;
    return self->disk_reads != before;
}

int32_t cpu_joined_pages(const cpu_state *self) {
    const bin_layout *layout = self->job->layout;
    const int32_t pages = self->partition.pages;
    if (pages == 1)
        return 1;
    const int64_t rows = self->job->page_rows, all = bin_matrix_expected_bytes(layout, rows);
    int64_t read = 0;
    for (int32_t f = 0; f < layout->tiled_features; f++)
        read += self->features_read[f] * rows * layout->features[f].cell_bytes;
    if (memchr(self->features_read + layout->tiled_features, true,
               (size_t)(layout->feature_count - layout->tiled_features)))
        read += all - rows * (layout->tile_bytes + layout->column_bytes);
    const int32_t least = (int32_t)ceil((double)pages * (double)read / (double)max_i64(all, 1));
    return max_i32(1, min_i32(pages, max_i32(least, self->partition.blocks / 4 / self->threads)));
}

/* Without a fence a fault also maps what lies around it, so each page's release takes in the one
 * before, and the last one's everything. */
void cpu_for_pages(cpu_state *self, int32_t pages, bool tiles, page_work *work, void *context) {
    if (!self->job->page_rows) {
        work(self, context, (block_run){0, self->partition.blocks});
        return;
    }
    const bool *read = self->features_read;
    bool ahead = uses_disk(self);
    if (ahead)
        advise(self, blocks_of_page(self, pages, 0), tiles, read, PAGES_FETCH);
    for (int32_t page = 0; page < pages; page++) {
        const block_run blocks = blocks_of_page(self, pages, page);
        const bool last = page + 1 == pages;
        ahead = ahead || uses_disk(self);
        if (ahead && !last)
            advise(self, blocks_of_page(self, pages, page + 1), tiles, read, PAGES_FETCH);
        advise(self, blocks, tiles, read, PAGES_ENTER);
        work(self, context, blocks);
        const int32_t from = last || page == 0 ? 0 : blocks_of_page(self, pages, page - 1).first;
        if (memory_limit())
            advise(self, blocks, tiles, read, PAGES_LEAVE);
        if (last || !memory_limit())
            advise(self, (block_run){from, blocks.end}, tiles, last ? NULL : read, PAGES_RELEASE);
    }
    memset(self->features_read, 0, (size_t)self->job->layout->feature_count * sizeof(bool));
}
