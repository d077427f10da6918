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
     "Writes one line for each row. The config file that trained a model also serves it.",
     KEYS("model_in", "data", "test:data", "name_pred", "output", "device", "report"), run_predict},
    {"doctor", "[key=value ...]", "describe this machine, and prove its devices against the CPU",
     "Trains small cases at each CPU level, on each GPU and on all GPUs together. Exits with 1\n"
     "unless every model, score and prediction equals the baseline CPU's, bit for bit.",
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
