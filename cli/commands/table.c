/* The table of commands. */
#include <string.h>

#include "commands/commands.h"

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const command commands[] = {
    {"train", "[CONFIG] [DATA] [key=value ...]", "train a model and save it",
     "Logs each round's scores to standard error, and saves the model as XGBoost's JSON.",
     KEYS("data", "objective", "effort", "num_round", "eta", "max_depth", "eval[NAME]",
          "valid_fraction", "early_stopping_rounds", "label_column", "device", "model_in",
          "model_out", "report"),
     run_train, .limited = true, .shards = true, .takes[DATA_FILE] = true},
    {"predict", "[CONFIG] [MODEL] [DATA] [key=value ...]",
     "predict a file's rows with a saved model",
     "Writes one line for each row. You can pass the config file that trained the model.\n"
     "A class is printed as the label's own text. output=shap ends each output's values with the\n"
     "bias, and above a million features prints index:value pairs.",
     KEYS("model_in", "data", "test:data", "name_pred", "output", "output_header",
          "iteration_begin", "iteration_end", "device", "report"),
     run_predict, .shards = true, .takes[DATA_FILE] = true, .takes[MODEL_FILE] = true},
    {"eval", "[CONFIG] [MODEL] [DATA] [key=value ...]", "score a saved model on a labelled file",
     "Prints each metric and its value, as CSV. It uses the rounds that predict would.",
     KEYS("model_in", "data", "test:data", "eval_metric", "iteration_begin", "iteration_end",
          "device", "report"),
     run_eval, .limited = true, .shards = true, .takes[DATA_FILE] = true,
     .takes[MODEL_FILE] = true},
    {"cv", "[CONFIG] [DATA] [key=value ...]", "cross-validate a set of parameters",
     "Trains one model for each fold, side by side, and saves none. Folds keep queries whole and\n"
     "classes in proportion. Logs each round's scores as MEAN+DEVIATION, and prints those of the\n"
     "best or last round as CSV. Early stopping follows the mean. The folds take the place of\n"
     "eval[NAME] and valid_fraction.",
     KEYS("data", "nfold", "seed", "objective", "num_round", "eval_metric", "eval_train",
          "early_stopping_rounds", "device", "report"),
     run_cv, .limited = true, .shards = true, .takes[DATA_FILE] = true},
    {"tune", "[CONFIG] [DATA] key=A,B,... [key=value ...]",
     "cross-validate every combination of some values",
     "Any key of the loss, the trees or the sampling may list values, as in max_depth=4,6,8\n"
     "subsample=0.7,1. Prints each combination's rounds and score as CSV, and logs the best. All\n"
     "have the same folds, and are compared by the metric that early stopping watches.",
     KEYS("data", "nfold", "objective", "num_round", "eval_metric", "early_stopping_rounds",
          "max_depth", "eta", "min_child_weight", "subsample", "colsample_bytree", "report"),
     run_tune, .limited = true, .shards = true, .takes[DATA_FILE] = true},
    {"importance", "[CONFIG] [MODEL] [key=value ...]",
     "list the features that a saved model splits on",
     "Prints CSV: each feature's number of splits (weight), their mean gain and cover, and the\n"
     "totals of both. The rows are sorted by importance_type, or else by gain.",
     KEYS("model_in", "importance_type", "report"), run_importance, .shards = false,
     .takes[MODEL_FILE] = true},
    {"dump", "[CONFIG] [MODEL] [key=value ...]", "print a saved model's trees",
     "Prints every tree as XGBoost does: as indented text, as JSON, or as a graph for Graphviz.",
     KEYS("model_in", "dump_format", "dump_stats", "fmap", "name_dump"), run_dump, .shards = false,
     .takes[MODEL_FILE] = true},
    {"export", "[CONFIG] [MODEL] [key=value ...]", "convert a saved model for another program",
     "Writes to the model_out that is given as an argument, or else to standard output. It never\n"
     "replaces the model that it reads.",
     KEYS("model_in", "model_format", "model_out", "missing"), run_export, .shards = false,
     .takes[MODEL_FILE] = true},
    {"bin", "[CONFIG] [DATA] [key=value ...]", "write the binned cache, which data= accepts",
     "Reads and bins the rows once, so that trainings on them start at once. Give it their\n"
     "objective, max_bin and input keys.",
     KEYS("data", "cache_out", "objective", "max_bin", "label_column", "report"), run_bin,
     .limited = true, .shards = false, .takes[DATA_FILE] = true},
    {"doctor", "[key=value ...]", "describe this machine, and prove its devices against the CPU",
     "Trains small cases with each instruction set, on each GPU and on all GPUs. Exits with 1\n"
     "unless every model, score, prediction and SHAP value equals the baseline CPU's, bit for bit.",
     KEYS("nccl_path", "timeout"), run_doctor, .shards = false},
    {"help", "[COMMAND | KEY | parameters]", "explain a command or a key, or list all keys",
     "`gbt help parameters` prints the reference page of all keys. `gbt help man` prints the man\n"
     "page, and `gbt help completion` the script that completes words in bash.",
     NULL, run_help, .shards = false},
};

const int command_count = sizeof commands / sizeof *commands;

const command *command_find(const char *name) {
    for (int i = 0; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

outcome command_refuse(const char *word) {
    const char *names[sizeof commands / sizeof *commands];
    const char *list = "";
    for (int i = 0; i < command_count; i++) {
        names[i] = commands[i].name;
        list = text_of("%s%s%s", list, i ? ", " : "", names[i]);
    }
    const char *nearest = gbt_nearest_word(word, names, command_count);
    return COMPLAIN(
        WRONG_CALL, "'%s' is neither a command nor a config file; %s%s%s commands are %s", word,
        nearest ? "did you mean '" : "", nearest ? nearest : "", nearest ? "'? The" : "the", list);
}
