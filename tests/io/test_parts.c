/* What the fixture's comparisons don't show of ranks, sources and batches. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collective/collective.h"
#include "data/table.h"
#include "fixture.h"
#include "packing.h"
#include "ways.h"

enum { RANKS = 3 };

typedef struct job {
    const char *paths[RANKS]; /* NULL: that of rank 0 */
    const char *keys;
    float rows[RANKS];
} job;

static gbt_status count_rows(void *context, communicator *cluster) {
    job *self = context;
    const char *path = self->paths[comm_rank(cluster)];
    params settings;
    read_request request = request_of(path ? path : self->paths[0], self->keys, NULL, &settings);
    settings.cluster = cluster;
    settings.nthread = 1;
    table data;
    string_list notes = {0};
    gbt_status status = read_table(&request, &data, &notes);
    self->rows[comm_rank(cluster)] = (float)data.rows;
    table_free(&data);
    string_list_free(&notes);
    params_free(&settings);
    return status;
}

static void assert_shares(const char *path, const char *keys, const float *rows, size_t count) {
    job all = {.paths = {path}, .keys = keys};
    ck_assert_msg(run_ranks(RANKS, 60, count_rows, &all) == GBT_OK, "%s", failure_message());
    assert_floats(all.rows, RANKS, rows, count);
}

START_TEST(ranks_take_even_parts_but_never_split_a_query_or_an_archive) {
    const char *text = repeat("", "1 0:1\n", 90, "");
    assert_shares(write_text("d", text), "", FLOATS(30, 30, 30));
    write_text("d.group", "29\n36\n25\n");
    assert_shares("d", RANKING, FLOATS(65, 0, 25));
    assert_shares(write_packed("e", GZIP, text), "", FLOATS(0, 90, 0));
    write_packed("e2", GZIP, text);
    write_packed("e3", ZSTD, text);
    assert_shares("e[23]", "", FLOATS(90, 0, 90));
    ck_assert_int_eq(dup2(open("d", O_RDONLY), STDIN_FILENO), STDIN_FILENO);
    assert_shares("-", "", FLOATS(90, 0, 0));
}
END_TEST

START_TEST(a_rank_that_sees_other_files_is_named) {
    const char *others[] = {"copy/d", "e", "weighted/d", "*", "edited/d"};
    ck_assert(mkdir("copy", 0700) == 0 && mkdir("weighted", 0700) == 0);
    write_text("copy/d", "1,2\n3,4\n");
    ck_assert_int_eq(mkdir("edited", 0700), 0);
    write_text("edited/d", "2,1\n");
    write_text("e", "1,2\n");
    write_text("weighted/d", "1,2\n");
    write_text("weighted/d.weight", "1\n");
    job all = {.paths = {write_text("d", "1,2\n"), "./d", others[_i]}, .keys = ""};
    ck_assert_int_ne(run_ranks(RANKS, 60, count_rows, &all), GBT_OK);
    ASSERT_CONTAINS(failure_message(), "worker 2 sees");
}
END_TEST

START_TEST(a_fault_names_the_worker_that_has_its_line) {
    char text[] = "1,2\n1,2\n1,2\n1,2\n1,2\n1,2\n", place[] = "d:?: ", worker[] = "(worker ?)";
    text[4 * _i + 3 - _i % 2] = _i % 2 ? '-' : ','; /* text among numbers, or a ragged row */
    place[2] = (char)('1' + _i);
    worker[8] = (char)('0' + _i / 2);
    job all = {.paths = {write_text("d", text)}, .keys = "header=0"};
    ck_assert_int_ne(run_ranks(RANKS, 60, count_rows, &all), GBT_OK);
    ASSERT_CONTAINS(failure_message(), place);
    ASSERT_CONTAINS(failure_message(), worker);
}
END_TEST

static void read_table_of(const char *path, const char *keys, table *data) {
    params settings;
    const read_request request = request_of(path, keys, NULL, &settings);
    string_list notes = {0};
    ck_assert_int_eq(read_table(&request, data, &notes), GBT_OK);
    string_list_free(&notes);
    params_free(&settings);
}

static const char *const rows_of_a_source[] = {"1,@,2,3\n", "1 0:@ 1:2 2:3\n"};

START_TEST(a_source_outlasts_its_folder_but_not_a_change) {
    table data;
    row_buffer room = {0};
    feature_rows rows;
    ck_assert_int_eq(mkdir("elsewhere", 0700), 0);
    write_text("d", repeat("", rows_of_a_source[_i], 100000, ""));
    read_table_of("d", "header=0", &data);
    ck_assert(data.values && !data.source);
    table_free(&data);
    read_table_of("d", "header=0 max_memory=8M", &data);
    ck_assert(!data.values && data.source && data.source->blocks > 1);
    ck_assert_int_eq(chdir("elsewhere"), 0);
    ck_assert_int_eq(table_hold(&data, 99999, 100000, 1, &room, &rows), GBT_OK);
    assert_floats(rows.values + row_offset(&rows, 0), 3, FLOATS(99999, 2, 3));
    append_packed("../d", PLAIN, "\n", 1, 1);
    ck_assert_int_eq(table_hold(&data, 0, 1, 1, &room, &rows), GBT_ERROR_IO);
    ASSERT_CONTAINS(failure_message(), "d: the file changed while it was read");
    row_buffer_free(&room);
    table_free(&data);
}
END_TEST

typedef struct batches {
    int64_t count, rows, most, stop_at;
} batches;

static gbt_status count_batch(void *context, const table *batch) {
    batches *self = context;
    ck_assert(batch->values[0] == (float)self->rows);
    self->rows += batch->rows;
    self->most = max_i64(self->most, batch->rows);
    return ++self->count == self->stop_at ? GBT_ERROR_DEVICE : GBT_OK;
}

static gbt_status read_batches(const schema *like, batches *seen) {
    params settings;
    read_request request = request_of("d", PREDICTING "nthread=1", like, &settings);
    request.chunk_bytes = 10;
    request.on_batch = count_batch;
    request.context = seen;
    table summary;
    string_list notes = {0};
    gbt_status status = read_table(&request, &summary, &notes);
    ck_assert(!summary.values && (status != GBT_OK || summary.rows == seen->rows));
    table_free(&summary);
    string_list_free(&notes);
    params_free(&settings);
    return status;
}

START_TEST(batches_are_bounded_and_end_at_a_fault_or_when_told) {
    const schema *like = &accepted("1,2\n", "")->data.schema;
    batches all = {0}, stopped = {.stop_at = 2}, faulty = {0};
    write_text("d", repeat("", "@\n", 10000, ""));
    ck_assert_int_eq(read_batches(like, &all), GBT_OK);
    ck_assert(all.rows == 10000 && all.most < 1000);
    ck_assert_int_eq(read_batches(like, &stopped), GBT_ERROR_DEVICE);
    ck_assert_int_eq(stopped.count, 2);
    append_packed(append_packed("d", PLAIN, "x\n", 2, 1), PLAIN, "1\n", 2, 5000);
    ck_assert_int_eq(read_batches(like, &faulty), GBT_ERROR_DATA);
    ASSERT_CONTAINS(failure_message(), "d:10001: ");
    ck_assert(faulty.rows > 0 && faulty.rows <= 10000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ranks_take_even_parts_but_never_split_a_query_or_an_archive);
    tcase_add_loop_test(tests, a_rank_that_sees_other_files_is_named, 0, 5);
    tcase_add_loop_test(tests, a_fault_names_the_worker_that_has_its_line, 0, 6);
    tcase_add_loop_test(tests, a_source_outlasts_its_folder_but_not_a_change, 0, 2);
    tcase_add_test(tests, batches_are_bounded_and_end_at_a_fault_or_when_told);
}
