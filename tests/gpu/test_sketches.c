/* The sketch of a GPU, or of several with a shard each, leads to the CPU's cuts. */
#include "data/table.h"
#include "gpu/backend.h"
#include "gpu/long_rows.h"
#include "support/cases.h"

enum { MAX_BIN = 64, MOST_GPUS = 4 };

static bool has_weights;

static table make_rows(int64_t first, int64_t end) {
    table data = {.rows = end - first,
                  .values = ALLOCATE(float, (end - first) * WIDTH),
                  .schema = {.features = WIDTH, .kinds = ALLOCATE_ZEROED(feature_kind, WIDTH)}};
    data.schema.kinds[CATEGORICAL].how = DERIVED_CODE;
    for (int64_t at = 0; at < data.rows * WIDTH; at++)
        data.values[at] = value_at(first + at / WIDTH, (int32_t)(at % WIDTH));
    data.weights = has_weights ? ALLOCATE(float, data.rows) : NULL;
    for (int64_t row = 0; has_weights && row < data.rows; row++)
        data.weights[row] = (first + row) % 11 == 0 ? 30.5F : 0.01F + (float)(first + row) / ROWS;
    return data;
}

static void assert_same_cuts(const table_cuts *found, const table_cuts *expected) {
    ck_assert_int_eq(found->count, expected->count);
    for (int32_t f = 0; f < found->count; f++) {
        const feature_cuts *own = &found->features[f], *plain = &expected->features[f];
        ck_assert_int_eq(own->present, plain->present);
        ck_assert_int_eq(own->bins, plain->bins);
        ck_assert_mem_eq(own->edges, plain->edges, (size_t)plain->bins * sizeof(float));
    }
}

static int32_t gpus;

/* Of several shards, the second is empty and the third is tiny. */
static void divide(const table *data, row_shard *shards) {
    const int64_t rows = table_own_rows(data), third = gpus == 1 ? rows : rows / 3;
    const int64_t starts[MOST_GPUS + 1] = {0, third, third, min_i64(third + 9, rows), rows};
    for (int32_t g = 0; g < MOST_GPUS; g++)
        shards[g] = (row_shard){
            starts[g], packed_cells(NULL, starts[g + 1] - starts[g], WIDTH, (residence){true, g})};
}

/* The second of two hosts has too few rows to sample by itself. */
static gbt_status cut_own_part(void *expected, communicator *cluster) {
    const int64_t border = comm_size(cluster) == 1 ? ROWS : ROWS - 70001;
    table own = comm_rank(cluster) ? make_rows(border, ROWS) : make_rows(0, border), joined;
    arena memory = {0};
    row_shard shards[MOST_GPUS];
    row_source *copies[MOST_GPUS] = {0};
    uploaded_rows copy = {.shards = {shards, gpus}, .copies = copies};
    table_cuts cuts;
    ASSERT_OK(table_join(&own, cluster, "it", &memory, &joined));
    divide(&joined, shards);
    ASSERT_OK(gpu_upload_rows(&joined, 2, &copy));
    /* With little memory, columns go one at a time. */
    const cut_request request = {.max_bin = MAX_BIN,
                                 .threads = 1,
                                 .max_memory = comm_size(cluster) == 1 ? 0 : 8 << 20,
                                 .cluster = cluster,
                                 .note_rows = gpu_sketch_rows,
                                 .resident = copy.shards};
    ASSERT_OK(cuts_build(&joined, request, &cuts));
    assert_same_cuts(&cuts, expected);
    cuts_free(&cuts);
    for (int32_t g = 0; g < gpus; g++)
        if (copies[g])
            copies[g]->free(copies[g]);
    arena_free(&memory);
    table_free(&own);
    return GBT_OK;
}

START_TEST(cuts_are_the_same) {
    has_weights = _i == 4;
    table data = make_rows(0, ROWS);
    table_cuts expected;
    ASSERT_OK(cuts_build(&data, (cut_request){.max_bin = MAX_BIN, .threads = 1}, &expected));
    ck_assert_int_gt(expected.features[1].bins, 5);
    ck_assert_int_lt(expected.features[1].bins, 15);
    gpus = _i < 2 ? 1 : MOST_GPUS;
    ASSERT_OK(run_ranks(has_weights ? 2 : 1 + _i % 2, 600, cut_own_part, &expected));
    cuts_free(&expected);
    table_free(&data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, cuts_are_the_same, 0, 5);
}
