/* Resumes from any bytes: as they are, or if they have the sections, with a right checksum. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "boost/checkpoint/checkpoint.h"
#include "fuzz.h"
#include "gbt/gbt.h"
#include "trainer/version1/keys.h"

enum { SECTIONS = 4 };

static char folder[] = "/tmp/gbt-fuzz-XXXXXX";
static gbt_params *options;
static gbt_dataset *rows;

static void require(bool condition) {
    if (!condition)
        abort();
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts;
    (void)kind;
    return place->level > 0 ? remove(path) : 0;
}

static void empty_folder(void) {
    require(nftw(folder, remove_file, 1, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_folder(void) {
    (void)rmdir(folder);
}

static void set_up(void) {
    require(mkdtemp(folder) && atexit(remove_folder) == 0 && gbt_params_create(&options) == GBT_OK);
    for (size_t i = 0; i < COUNT_OF(version1_keys); i++)
        require(gbt_params_set(options, version1_keys[i][0], version1_keys[i][1]) == GBT_OK);
    require(gbt_params_set(options, "checkpoint", folder) == GBT_OK &&
            gbt_dataset_read(ROWS_FILE, options, &rows) == GBT_OK);
}

static void put_sections(byte_buffer *out, void *context) {
    const byte_reader *sections = context;
    for (int s = 0; s < SECTIONS; s++)
        checkpoint_put_section(out, sections[s].at, sections[s].end - sections[s].at);
}

static void place_file(const uint8_t *data, size_t size) {
    byte_reader sections[SECTIONS];
    checkpoint_sections((const char *)data, (int64_t)size, sections, SECTIONS);
    if (sections[SECTIONS - 1].failed) {
        char path[sizeof folder + sizeof VERSION1_FILE];
        (void)snprintf(path, sizeof path, "%s/" VERSION1_FILE, folder);
        require(symlink(fuzz_file(data, size), path) == 0);
        return;
    }
    checkpoint_folder saves = {0};
    require(checkpoint_folder_open(&saves, folder) == GBT_OK &&
            checkpoint_folder_save(&saves, 3, SECTIONS, put_sections, sections) == GBT_OK);
    checkpoint_folder_close(&saves);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!rows)
        set_up();
    place_file(data, size);
    const gbt_training call = {
        .params = options, .data = rows, .valid = &(gbt_validation){"all", rows}, .valid_count = 1};
    gbt_model *trained;
    gbt_training_summary summary;
    if (gbt_train(&call, &trained, &summary) == GBT_OK) {
        float predictions[64];
        require(summary.resumed_rounds > 0);
        require(gbt_predict_dataset(trained, NULL, rows, predictions, COUNT_OF(predictions)) ==
                GBT_OK);
    }
    gbt_model_free(trained);
    empty_folder();
    return 0;
}
