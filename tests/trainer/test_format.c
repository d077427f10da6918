/* Checkpoints of other releases. */
#include <stdio.h>
#include <sys/stat.h>

#include "api/handles.h"
#include "boost/checkpoint/checkpoint.h"
#include "trainer/bench.h"
#include "trainer/version1/keys.h"

enum { HEADER, FINGERPRINT, ROUNDS, MARGINS, SECTIONS };
enum { FIXTURE_ROWS = 48, SCORES = 10 };

typedef struct result {
    gbt_training_summary summary;
    float scores[SCORES], predictions[FIXTURE_ROWS];
} result;

static bool keep_scores(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    ck_assert_int_le((round + 1) * count, SCORES);
    for (int64_t i = 0; i < count; i++)
        ((result *)context)->scores[round * count + i] = (float)scores[i].value;
    return true;
}

/* From the first round, but by the rules of a training that format 1 has saved. */
static gbt_status train_unbroken(const gbt_training *call, gbt_model **trained, result *seen) {
    const train_request request = {.params = &call->params->values,
                                   .data = &call->data->table,
                                   .valid = &(named_table){"all", &call->data->table},
                                   .valid_count = 1,
                                   .on_round = keep_scores,
                                   .context = seen,
                                   .format_1 = true};
    *trained = ALLOCATE_ZEROED(gbt_model, 1);
    ck_assert_ptr_nonnull(*trained);
    return train(&request, &(*trained)->model, &seen->summary);
}

static gbt_status train_in(const char *more, result *seen) {
    *seen = (result){0};
    gbt_params *keys_set = params_from(more, NULL);
    for (int i = 0; i < LENGTH(version1_keys); i++)
        ASSERT_OK(gbt_params_set(keys_set, version1_keys[i][0], version1_keys[i][1]));
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_read(VERSION1_FOLDER "/rows.csv", keys_set, &data));
    const gbt_training call = {.params = keys_set,
                               .data = data,
                               .valid = &(gbt_validation){"all", data},
                               .valid_count = 1,
                               .on_round = keep_scores,
                               .context = seen};
    gbt_model *trained;
    const gbt_status status =
        *more ? gbt_train(&call, &trained, &seen->summary) : train_unbroken(&call, &trained, seen);
    if (status == GBT_OK)
        ASSERT_OK(gbt_predict_dataset(trained, NULL, data, seen->predictions, FIXTURE_ROWS));
    gbt_model_free(trained);
    gbt_dataset_free(data);
    gbt_params_free(keys_set);
    return status;
}

/* Later releases may round otherwise, so the results need only be close. */
static void assert_resumes(void) {
    result resumed, unbroken;
    ASSERT_OK(train_in("checkpoint=saved", &resumed));
    ASSERT_OK(train_in("", &unbroken));
    ck_assert_int_eq(resumed.summary.resumed_rounds, 3);
    ck_assert_int_eq(resumed.summary.rounds, 5);
    assert_close(resumed.scores, unbroken.scores, SCORES);
    assert_close(resumed.predictions, unbroken.predictions, FIXTURE_ROWS);
    ck_assert_int_eq(remove("saved/gbt-00000005.checkpoint"), 0);
}

static void assert_not_resumed(const char *more, const char *part) {
    ck_assert_int_ne(train_in(more, &(result){0}), GBT_OK);
    ASSERT_CONTAINS(gbt_last_error(), part);
}

START_TEST(format_1_always_resumes) {
    size_t size;
    char *bytes = read_text(VERSION1_FOLDER "/" VERSION1_FILE, &size);
    ck_assert_int_eq(mkdir("saved", 0700), 0);
    write_bytes("saved/" VERSION1_FILE, bytes, size);
    free(bytes);
    assert_resumes();
}

static void put_sections(byte_buffer *out, void *context) {
    const byte_reader *sections = context;
    for (int s = 0; s < SECTIONS; s++)
        checkpoint_put_section(out, sections[s].at, sections[s].end - sections[s].at);
}

/* Saves the fixture with a right checksum, after overwriting a section `offset` bytes from where it
 * has `mark`. */
static void save_edited(int section, const char *mark, size_t offset, const char *text) {
    size_t size;
    char *bytes = read_text(VERSION1_FOLDER "/" VERSION1_FILE, &size);
    byte_reader sections[SECTIONS];
    checkpoint_sections(bytes, (int64_t)size, sections, SECTIONS);
    char *start = bytes + (sections[section].at - bytes);
    char *place = memmem(start, (size_t)(sections[section].end - start), mark, strlen(mark));
    ck_assert_ptr_nonnull(place);
    for (place += offset; *text; text++)
        *place++ = *text;
    checkpoint_folder folder = {0};
    ASSERT_OK(checkpoint_folder_open(&folder, "saved"));
    ASSERT_OK(checkpoint_folder_save(&folder, 3, SECTIONS, put_sections, sections));
    checkpoint_folder_close(&folder);
    free(bytes);
}

/* A renamed key is one that the writer lacked, and one that the reader lacks. */
START_TEST(keys_may_come_and_go_while_they_have_their_defaults) {
    save_edited(FINGERPRINT, "gamma", 0, "delta");
    assert_resumes();
    assert_not_resumed("checkpoint=saved gamma=1", "differs in gamma;");
    save_edited(FINGERPRINT, "max_depth", 0, "old");
    assert_not_resumed("checkpoint=saved", "differs in max_depth, old_depth;");
}

START_TEST(a_later_format_is_refused) {
    save_edited(HEADER, "", 0, "\3");
    assert_not_resumed("checkpoint=saved", "has format 3, and this gbt reads up to 2");
}

START_TEST(a_right_checksum_does_not_vouch_for_the_content) {
    static const size_t places[][2] = {{HEADER, 8},   /* the number of rounds */
                                       {ROUNDS, 0},   /* that of a tree's nodes */
                                       {ROUNDS, 8},   /* its root's child */
                                       {ROUNDS, 12},  /* and feature */
                                       {ROUNDS, 20}}; /* and number of categories */
    save_edited((int)places[_i][0], "", places[_i][1], "\x70");
    assert_not_resumed("checkpoint=saved", "gbt can't have written it");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, format_1_always_resumes);
    tcase_add_test(tests, keys_may_come_and_go_while_they_have_their_defaults);
    tcase_add_test(tests, a_later_format_is_refused);
    tcase_add_loop_test(tests, a_right_checksum_does_not_vouch_for_the_content, 0, 5);
}
