/* Our declarations against the installed nccl.h, and the loader against the installed library. */
#include <nccl.h>
#include <stdlib.h>

#include "collective/collective.h"
#include "collective/nccl/loader.h"
#include "gbt/comm.h"
#include "support/support.h"

#define ASSERT_SAME_PLACE(ours, theirs)                                                            \
    ck_assert_uint_eq(offsetof(nccl_config, ours), offsetof(ncclConfig_t, theirs))

#if NCCL_VERSION_CODE >= 22304

START_TEST(our_declarations_match_the_header) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    ck_assert_uint_eq(config.magic, NCCL_CONFIG_MAGIC);
    ck_assert_uint_le(sizeof(nccl_config), sizeof config);
    ASSERT_SAME_PLACE(magic, magic);
    ASSERT_SAME_PLACE(version, version);
    ASSERT_SAME_PLACE(blocking, blocking);
    ASSERT_SAME_PLACE(max_blocks, maxCTAs);
    ASSERT_SAME_PLACE(network, netName);
    ASSERT_SAME_PLACE(split_share, splitShare);
    ck_assert_uint_eq(sizeof(nccl_id), sizeof(ncclUniqueId));
    ck_assert_int_eq(NCCL_OLDEST_VERSION, NCCL_VERSION(2, 23, 4));
    ck_assert_int_eq(NCCL_TYPE_INT64, ncclInt64);
    ck_assert_int_eq(NCCL_OPERATION_SUM, ncclSum);
    ck_assert_uint_eq(sizeof(gbt_nccl_id), sizeof(ncclUniqueId));
    ck_assert_int_eq(NCCL_INVALID_USAGE, ncclInvalidUsage);
    ck_assert_int_eq(NCCL_IN_PROGRESS, ncclInProgress);
}
END_TEST

START_TEST(a_loaded_copy_is_preferred) {
    nccl_library given, found;
    ck_assert_msg(nccl_load(REAL_NCCL, &given) == GBT_OK, "%s", failure_message());
    ck_assert_int_eq(nccl_load(NULL, &found), GBT_OK);
    ck_assert_str_eq(found.file, REAL_NCCL);
}
END_TEST

static gbt_status enter_nothing(int32_t ordinal) {
    (void)ordinal;
    return GBT_OK;
}

static gbt_status attach(void *context, communicator *comm) {
    (void)context;
    static const device_link_ops ops = {.enter = enter_nothing};
    return comm_attach_device(comm, &(device_link){.ops = &ops}, true, REAL_NCCL);
}

START_TEST(starting_without_a_gpu_is_an_error) {
    ck_assert_int_eq(setenv("CUDA_VISIBLE_DEVICES", "", 1), 0);
    ck_assert_int_eq(setenv("NCCL_SOCKET_IFNAME", "lo", 1), 0);
    ck_assert_int_eq(unsetenv("NCCL_COMM_ID"), 0);
    ck_assert_int_eq(run_ranks(2, 200, attach, NULL), GBT_ERROR_DEVICE);
    ASSERT_CONTAINS(failure_message(), "NCCL failed in the start of NCCL");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, our_declarations_match_the_header);
    tcase_add_test(tests, a_loaded_copy_is_preferred);
    tcase_add_test(tests, starting_without_a_gpu_is_an_error);
}

#else

START_TEST(the_installed_version_is_too_old) {
    nccl_library library;
    ck_assert_int_eq(nccl_load(REAL_NCCL, &library), GBT_ERROR_DEVICE);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_installed_version_is_too_old);
}

#endif
