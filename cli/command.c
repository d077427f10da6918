/* The table of commands. */
#include "command.h"

#include <string.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const command commands[] = {
    {"train", "[CONFIG] [key=value ...]", "train a model and save it",
     "Logs each round's scores to standard error, and saves the model as XGBoost's JSON.",
     KEYS("data", "objective", "num_round", "eta", "max_depth", "eval[NAME]", "valid_fraction",
          "early_stopping_rounds", "label_column", "device", "model_in", "model_out", "report"),
     run_train},
    {"predict", "[CONFIG] [key=value ...]", "predict a file's rows with a saved model",
     "Writes one line for each row. The config file that trained a model also serves it.\n"
     "output=class prints the label's own text. output=shap ends each output's values with the\n"
     "bias, and above a million features prints index:value pairs.",
     KEYS("model_in", "data", "test:data", "name_pred", "output", "iteration_begin",
          "iteration_end", "device", "report"),
     run_predict},
    {"eval", "[CONFIG] [key=value ...]", "score a saved model on a labelled file",
     "Prints each metric and its value, as CSV. It uses the rounds that predict would.",
     KEYS("model_in", "data", "test:data", "eval_metric", "iteration_begin", "iteration_end",
          "device", "report"),
     run_eval},
    {"cv", "[CONFIG] [key=value ...]", "cross-validate a set of parameters",
     "Trains one model for each fold, side by side, and saves none. Folds keep queries whole and\n"
     "classes in proportion. Logs each round's scores as MEAN+DEVIATION, and prints those of the\n"
     "best or last round as CSV. Early stopping follows the mean. The folds take the place of\n"
     "eval[NAME] and valid_fraction.",
     KEYS("data", "nfold", "seed", "objective", "num_round", "eval_metric", "eval_train",
          "early_stopping_rounds", "device", "report"),
     run_cv},
    {"importance", "[CONFIG] [key=value ...]", "list the features that a saved model splits on",
     "Prints CSV: each feature's number of splits (weight), their mean gain and cover, and the\n"
     "totals of both. The rows are sorted by importance_type, or else by gain.",
     KEYS("model_in", "importance_type", "report"), run_importance},
    {"doctor", "[key=value ...]", "describe this machine, and prove its devices against the CPU",
     "Trains small cases at each CPU level, on each GPU and on all GPUs together. Exits with 1\n"
     "unless every model, score, prediction and SHAP value equals the baseline CPU's, bit for bit.",
     KEYS("nccl_path", "timeout"), run_doctor},
    {"help", "[COMMAND | KEY | parameters]", "explain a command or a key, or list all keys",
     "`gbt help parameters` prints the reference page of all keys.", NULL, NULL},
};

const int command_count = sizeof commands / sizeof *commands;

const command *command_find(const char *name) {
    for (int i = 0; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}
