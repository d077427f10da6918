/* The training of rows.csv, also its validation set "all", whose third round is saved here in
 * format 1. Never write that file again: it stands for those that users have. */
#ifndef GBT_TESTS_TRAINER_VERSION1_KEYS_H
#define GBT_TESTS_TRAINER_VERSION1_KEYS_H

#define VERSION1_FILE "gbt-00000003.checkpoint"

static const char *const version1_keys[][2] = {
    {"objective", "binary:logistic"}, {"weight_column", "weight"}, {"max_depth", "2"},
    {"min_child_weight", "0"},        {"one_drop", "1"},           {"valid_fraction", "0.25"},
    {"early_stopping_rounds", "9"},   {"num_round", "5"},          {"nthread", "1"}};

#endif
