/* Fails each allocation of a reading in turn. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/base.h"
#include "collective/collective.h"
#include "data/table.h"
#include "fixture.h"
#include "packing.h"
#include "ways.h"

static atomic_llong countdown, live;

static void *allocate(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    if (--countdown != 0 && posix_memalign(&block, 64, bytes) == 0)
        live++;
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    (void)context, (void)bytes;
    live--;
    free(block);
}

static gbt_status take_batch(void *context, const table *batch) {
    (void)context, (void)batch;
    return GBT_OK;
}

static gbt_status read_and_load(void *context, communicator *cluster) {
    read_request request = *(const read_request *)context;
    params settings = *request.params;
    settings.cluster = cluster;
    request.params = &settings;
    table data;
    string_list notes = {0};
    row_buffer room = {0};
    gbt_status status = read_table(&request, &data, &notes);
    if (status == GBT_OK && data.source)
        status = table_hold(&data, 0, data.rows, 1, &room, &(feature_rows){0});
    row_buffer_free(&room);
    table_free(&data);
    string_list_free(&notes);
    return status;
}

static const struct {
    const char *first, *second, *keys;
} inputs[] = {
    {"y,q,a\n1,u,x\n0,v,\n", "y,q,a\n1,v,y\n0,w,x\n", BINARY "group_column=q encoding=latin1"},
    {"1 qid:1 3:1 0:2\n0 qid:2\n", "1 qid:2 0:1\n0 qid:3 1:1\n", RANKING},
    {"a\nx\nz\n", "a\ny\nx\n", PREDICTING},
};

START_TEST(each_failure_is_an_error_and_leaks_nothing) {
    const schema *like = _i / 2 == 2 ? &accepted("y,a\n1,x\n", "")->data.schema : NULL;
    ck_assert_int_eq(mkdir("p", 0700), 0);
    write_packed("p/0", GZIP, inputs[_i / 2].first);
    write_packed("p/1", ZSTD, inputs[_i / 2].second);
    write_text("p/0.weight", "2\n2\n");
    write_text("p/1.weight", "2\n2\n");
    write_text("p/0.base_margin", "1\n2\n");
    write_text("p/1.base_margin", "3\n4\n");
    params settings;
    read_request request = request_of("p", inputs[_i / 2].keys, like, &settings);
    settings.nthread = 1;
    request.float_budget = _i % 2;
    request.on_batch = like && _i % 2 ? take_batch : NULL;
    memory_hooks = (gbt_allocator){.allocate = allocate, .free = release};
    int64_t failing = 0;
    do {
        countdown = ++failing;
        gbt_status status = run_ranks(2, 60, read_and_load, &request);
        ck_assert_msg(status == (countdown > 0 ? GBT_OK : GBT_ERROR_MEMORY), "%lld: %s",
                      (long long)failing, failure_message());
        ck_assert_int_eq(live, 0);
    } while (countdown <= 0);
    ck_assert_int_gt(failing, 100);
    params_free(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_failure_is_an_error_and_leaks_nothing, 0, 2 * COUNT_OF(inputs));
}
