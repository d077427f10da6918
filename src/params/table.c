/* The table of keys. */
#include "params/table.h"

#include <float.h>

#define AT(field) .offset = offsetof(params, field), .size = sizeof(__typeof__((params){0}.field))
#define FIELD(field, kind) .name = #field, .type = (kind), AT(field)
#define INTEGER(field, from, to) FIELD(field, PARAM_INT32), .low = (from), .high = (to)
#define REAL(field, from) FIELD(field, PARAM_REAL), .low = (from), .high = FLT_MAX
#define SHARE(field, from) FIELD(field, PARAM_REAL), .low = (from), .high = 1
#define CHOICE(field, words) FIELD(field, PARAM_CHOICE), .values = (words)
#define TEXT(field, what) FIELD(field, PARAM_TEXT), .values = (what)
#define LOSS(field, kind) .name = #field, .type = (kind), AT(loss.field)
#define ALPHAS(field)                                                                              \
    LOSS(field, PARAM_ALPHAS),                                                                     \
        .high = 1, .values = "up to 128 ascending numbers from 0 to 1, as in 0.9 or 0.1,0.5"
#define PROGRAM(key, kind) .name = (key), .type = PARAM_COMMAND_LINE, .written_as = (kind)
#define PATH(key) PROGRAM(key, PARAM_TEXT), .values = "a path"
#define FOREIGN(key, harmless) .name = (key), .type = PARAM_FOREIGN, .values = (harmless)
#define METHOD(field, harmless) FIELD(field, PARAM_METHOD), .values = (harmless)
#define NOT_YET(key, harmless)                                                                     \
    { "Not implemented", FOREIGN(key, harmless), .help = "gbt doesn't implement other values yet" }

const param param_table[] = {
    {"Files", PATH("data"), .alias = "train_path",
     .help = "The rows to train on, or to predict: a CSV or libsvm file, a folder or pattern of "
             "such files, a binned cache, or - for standard input."},
    {"Files", PATH("test:data"), .alias = "test_path", .unset = "the value of data",
     .help = "The rows to predict or to score, if they aren't those of data."},
    {"Files", PATH("eval[NAME]"),
     .help = "A validation file. It is scored after each round, and the log calls it NAME."},
    {"Files", PATH("model_in"), .unset = "the value of model_out; none for train",
     .help = "The model to read. If you give it to train as an argument, training continues that "
             "model."},
    {"Files", PATH("model_out"), .start = "model.json",
     .help =
         "Where train saves the final model: as UBJSON if the name ends in .ubj, and otherwise "
         "as JSON. NONE, in capitals, skips the final model. As an argument of export, it is "
         "the file to write. Without it, train keeps an earlier model.json under another name."},
    {"Files", PATH("model_dir"), .unset = "the working directory",
     .help = "The folder for the models of save_period. The final model also goes there, unless "
             "you give model_out."},
    {"Files", PROGRAM("save_period", PARAM_INT32), .high = INT32_MAX, .start = "0",
     .help = "Also save the model each time that this many more rounds are done, under a name such "
             "as 0010.model. 0 turns this off."},
    {"Files", PROGRAM("model_format", PARAM_CHOICE), .values = "json|ubj|treelite|xgboost1|c",
     .unset = "by the ending of model_out, else json",
     .help = "What export writes: XGBoost's JSON or UBJSON, JSON for Treelite or for XGBoost 1.x, "
             "or C source."},
    {"Files", PATH("name_pred"), .start = "stdout", .help = "The file to which predict writes."},
    {"Files", PROGRAM("output_header", PARAM_BOOL), .start = "0",
     .help = "Start the predictions with a line that names their columns."},
    {"Files", PATH("name_dump"), .start = "stdout", .help = "The file to which dump writes."},
    {"Files", PROGRAM("dump_format", PARAM_CHOICE), .values = "text|json|dot", .start = "text",
     .help = "How dump prints the trees."},
    {"Files", PROGRAM("dump_stats", PARAM_BOOL), .start = "0",
     .help = "Add each node's gain and cover to the dump."},
    {"Files", PATH("fmap"), .alias = "name_fmap",
     .help = "A feature map, which names the features in a dump. Each line has an index, a name "
             "and a type: q or float, int, i for an indicator, or c for a category."},
    {"Files", PATH("cache_out"), .help = "The file to which bin writes the binned cache."},
    {"Files", PATH("report"),
     .help = "The file for a report of the scores and times: a web page if its name ends in .html, "
             "and otherwise JSON."},
    {"Files", CHOICE(verbosity, "0|1|2|3"), .start = "1",
     .help = "0 logs only errors, and 1 is the usual log. 2 and 3 both add the seconds for "
             "reading, binning, boosting, predicting and saving."},

    {"Task", FIELD(objective, PARAM_OBJECTIVE), .unset = "reg:squarederror, or that of model_in",
     .help = "The loss to minimise."},
    {"Task", INTEGER(num_class, 0, MAX_CLASSES), .start = "0",
     .help = "The number of classes. If you set it, numeric labels must be the codes from 0 up. "
             "With 0, gbt finds the classes from the labels."},
    {"Task", INTEGER(num_round, 0, INT32_MAX), .alias = "num_boost_round", .start = "10",
     .help = "Rounds to train; each adds one tree per output."},
    {"Task", CHOICE(effort, "fast|normal|best"), .unset = "num_round rounds of the given keys",
     .help = "In place of num_round: has gbt choose the rounds and the keys that you don't set. "
             "More effort takes longer, for a lower loss."},
    {"Task", FIELD(base_score, PARAM_NUMBERS), .low = -FLT_MAX, .high = FLT_MAX,
     .values = "a number, or one for each output, separated by commas",
     .unset = "estimated from the labels", .help = "The prediction before the first tree."},
    {"Task", FIELD(seed, PARAM_INT64), .low = -0x1p63, .high = 0x1p63, .alias = "random_state",
     .start = "0", .help = "Decides every random choice, such as the rows of valid_fraction."},

    {"Objective", LOSS(scale_pos_weight, PARAM_REAL), .high = FLT_MAX, .start = "1",
     .help = "Multiplies the weight of rows whose label is 1, for the logistic objectives, "
             "reg:squarederror and reg:gamma."},
    {"Objective", LOSS(huber_slope, PARAM_REAL), .low = 1e-18, .high = FLT_MAX, .start = "1",
     .help = "The size of error at which reg:pseudohubererror and the metric mphe change from "
             "squared to absolute error."},
    {"Objective", LOSS(tweedie_variance_power, PARAM_FRACTION), .low = 1, .high = 2, .start = "1.5",
     .help = "The power of reg:tweedie. Near 1 it behaves like count:poisson, and near 2 like "
             "reg:gamma."},
    {"Objective", ALPHAS(quantile_alpha), .help = "The quantiles that reg:quantileerror predicts."},
    {"Objective", ALPHAS(expectile_alpha),
     .help = "The expectiles that reg:expectileerror predicts."},
    {"Objective", LOSS(aft_loss_distribution, PARAM_CHOICE), .values = "normal|logistic|extreme",
     .start = "normal",
     .help = "For survival:aft, the distribution of the noise in the logarithm of the time."},
    {"Objective", LOSS(aft_loss_distribution_scale, PARAM_REAL), .low = 1e-6, .high = FLT_MAX,
     .start = "1",
     .help = "For survival:aft, the scale of the noise in the logarithm of the time."},

    {"Ranking", LOSS(lambdarank_pair_method, PARAM_CHOICE), .values = "topk|mean", .start = "topk",
     .help = "topk pairs each of a query's highest-scoring rows with every row below it. mean "
             "pairs each row with random others."},
    {"Ranking", LOSS(lambdarank_num_pair_per_sample, PARAM_INT32), .low = 1, .high = INT32_MAX,
     .unset = "32 for topk, 1 for mean",
     .help = "For topk, how many of the highest-scoring rows are paired. For mean, how many pairs "
             "are drawn for each row."},
    {"Ranking", LOSS(lambdarank_normalization, PARAM_BOOL), .start = "1",
     .help = "Scale down the gradients of queries that have many pairs."},
    {"Ranking", LOSS(lambdarank_score_normalization, PARAM_BOOL), .start = "1",
     .help = "Divide each pair's gradient by the distance between the scores of its two rows."},
    {"Ranking", LOSS(ndcg_exp_gain, PARAM_BOOL), .start = "1",
     .help = "With 1, a row's gain in NDCG is 2^label - 1. With 0, it is the label itself."},

    {"Trees", REAL(eta, 0), .alias = "learning_rate", .start = "0.3",
     .help = "Multiplies each tree's leaf values. A lower value needs more rounds, and usually "
             "generalises better."},
    {"Trees", REAL(gamma, 0), .alias = "min_split_loss", .start = "0",
     .help = "The gain that a split must reach."},
    {"Trees", REAL(lambda, 0), .alias = "reg_lambda", .start = "1",
     .help = "L2 penalty on leaf weights. Where weights or the labels' scale make hessians small, "
             "the default is lowered to match."},
    {"Trees", REAL(alpha, 0), .alias = "reg_alpha", .start = "0",
     .help = "L1 penalty on leaf weights."},
    {"Trees", REAL(min_child_weight, 0), .start = "1",
     .help = "The sum of hessians that each child of a split must reach. Where weights or the "
             "labels' scale make hessians small, the default is lowered to match."},
    {"Trees", LOSS(max_delta_step, PARAM_REAL), .high = FLT_MAX,
     .unset = "0; 0.7, upwards only, for count:poisson",
     .help = "Limits the absolute value of a leaf's weight, before it is multiplied by eta. 0 is "
             "no limit."},
    {"Trees", INTEGER(max_depth, -1, INT32_MAX), .start = "6",
     .help = "The most splits from the root to a leaf; 0 and -1 are no limit. That is also the "
             "default if you set num_leaves, or set max_leaves above 64."},
    {"Trees", INTEGER(max_bin, 2, 65536), .start = "256",
     .help = "The most bins that a numeric column is cut into."},
    {"Trees", INTEGER(max_cat_to_onehot, 1, INT32_MAX), .start = "4",
     .help = "If a column has fewer categories than this, each split separates one category from "
             "the others."},
    {"Trees", INTEGER(max_cat_threshold, 1, INT32_MAX), .start = "64",
     .help = "The most categories that one split may separate from the others."},
    {"Trees", CHOICE(grow_policy, "depthwise|lossguide"), .start = "depthwise",
     .help = "Which leaves are split first, which matters if max_leaves is set: the shallowest "
             "(depthwise), or those with the highest gain (lossguide)."},
    {"Trees", INTEGER(max_leaves, 0, 1 << 24), .start = "0",
     .help = "The most leaves in a tree; 0 is no limit."},
    {"Trees", INTEGER(num_leaves, 0, 1 << 24), .start = "0",
     .help = "LightGBM's limit on leaves. It means max_leaves with grow_policy=lossguide and "
             "max_depth=0, except for any of those three that you set yourself."},
    {"Trees", INTEGER(min_data_in_leaf, 0, INT32_MAX), .alias = "min_child_samples", .start = "0",
     .help = "The rows that each child of a split must have, counted exactly and without weights. "
             "Where the labels' scale lowers the default of min_child_weight far, this one is up "
             "to 20."},
    {"Trees", INTEGER(num_parallel_tree, 1, 65536), .start = "1",
     .help = "The number of trees that each round grows and averages for each output. Above 1 it "
             "gives a boosted random forest."},
    {"Trees",
     TEXT(monotone_constraints, "signs as in \"(1,0,-1)\", or by name as in age:1,debt:-1"),
     .help = "With 1, the prediction never falls as that feature rises. With -1, it never rises."},
    {"Trees",
     TEXT(interaction_constraints, "groups of indices or names, as in \"[[0,1],[age,debt]]\""),
     .help = "Features may appear on the same path from root to leaf only if one of these groups "
             "contains them all."},

    {"Sampling", SHARE(subsample, 1e-6), .start = "1",
     .help = "The share of the rows that each tree learns from."},
    {"Sampling", CHOICE(sampling_method, "uniform|gradient_based"), .start = "uniform",
     .help = "How subsample chooses rows. gradient_based favours rows with large gradients, and so "
             "allows a lower subsample."},
    {"Sampling", SHARE(colsample_bytree, 1e-6), .start = "1",
     .help = "The share of the features that each tree may use."},
    {"Sampling", SHARE(colsample_bylevel, 1e-6), .start = "1",
     .help = "The share of a tree's features that the nodes at each depth may use."},
    {"Sampling", SHARE(colsample_bynode, 1e-6), .start = "1",
     .help = "The share of the features of its depth that each node may use."},
    {"Sampling", CHOICE(booster, "gbtree|dart"), .start = "gbtree",
     .help = "gbtree and dart do the same here. To turn on dropout, set rate_drop or one_drop."},
    {"Sampling", SHARE(rate_drop, 0), .start = "0",
     .help = "Dropout: the share of the earlier trees that a round leaves out."},
    {"Sampling", SHARE(skip_drop, 0), .start = "0",
     .help = "The chance that a round has no dropout."},
    {"Sampling", FIELD(one_drop, PARAM_BOOL), .start = "0",
     .help = "Leave out at least one tree in each round that has dropout."},
    {"Sampling", CHOICE(sample_type, "uniform|weighted"), .start = "uniform",
     .help = "Whether dropout gives all trees the same chance of being left out, or a lower chance "
             "to trees that earlier dropout has scaled down."},
    {"Sampling", CHOICE(normalize_type, "tree|forest"), .start = "tree",
     .help = "How a round with dropout scales its new tree: to count as much as each dropped tree "
             "(tree), or as all of them together (forest)."},

    {"Validation", FIELD(eval_metric, PARAM_METRICS), .unset = "the objective's own",
     .help = "The metrics to score after each round. If a config file sets it on several lines, "
             "all of them are used."},
    {"Validation", FIELD(disable_default_eval_metric, PARAM_BOOL), .start = "0",
     .help = "Don't score the objective's default metric when eval_metric isn't set."},
    {"Validation", FIELD(eval_train, PARAM_BOOL), .start = "0",
     .help = "Also score the training rows, as the set 'train'."},
    {"Validation", FIELD(valid_fraction, PARAM_FRACTION), .high = 1, .start = "0",
     .help = "The share of the training rows to hold out, as the set 'valid'."},
    {"Validation", INTEGER(early_stopping_rounds, 0, INT32_MAX), .start = "0",
     .help = "Stop after this many rounds without improvement; 0 never stops early."},
    {"Validation", TEXT(early_stopping_set, "a set's name"), .unset = "the last validation set",
     .help = "The validation set that early stopping watches."},
    {"Validation", FIELD(early_stopping_metric, PARAM_METRIC), .unset = "the last metric",
     .help = "The metric that early stopping watches."},
    {"Validation", REAL(min_delta, 0), .start = "0",
     .help = "An improvement counts only if it is larger than this."},
    {"Validation", FIELD(save_best, PARAM_BOOL), .start = "1",
     .help = "After early stopping, drop the rounds after the best one from the model. Even if "
             "they are kept, prediction stops at the best round."},
    {"Validation", INTEGER(nfold, 2, 1000), .start = "5",
     .help = "The number of folds in cross-validation."},

    {"Input", CHOICE(format, "auto|csv|libsvm"), .start = "auto",
     .help = "The format of the data files; auto goes by their content."},
    {"Input", TEXT(encoding, "a name that iconv knows, as in windows-1252 or utf-16"),
     .unset = "utf-8", .help = "The character encoding of the data files."},
    {"Input", CHOICE(header, "auto|0|1"), .start = "auto",
     .help = "Whether a CSV file's first row names the columns."},
    {"Input", CHOICE(decimal_mark, "auto|point|comma"), .start = "auto",
     .help =
         "The decimal mark in CSV files. The other mark may separate thousands. auto goes by the "
         "first rows."},
    {"Input", FIELD(missing, PARAM_REAL), .low = -INFINITY, .high = INFINITY,
     .unset = "what the model or the binned cache records",
     .help = "A number that stands for a missing value in the features, such as -999. The model "
             "records it. nan says that no number does, not even a zero that a libsvm file may "
             "have left out."},
    {"Input", TEXT(label_column, "names or indices, separated by commas"), .unset = "0",
     .help = "The CSV column that holds the labels. Several columns are several targets. Write "
             "label_column=none if a libsvm file to predict has no labels."},
    {"Input", TEXT(weight_column, "a column's name or index"),
     .help = "The CSV column that holds the rows' weights."},
    {"Input", TEXT(group_column, "a column's name or index"),
     .help = "The CSV column that holds the ids of the queries to rank, or of the groups that "
             "validation keeps whole."},
    {"Input", TEXT(base_margin_column, "names or indices, separated by commas"),
     .alias = "base_margin",
     .help = "CSV columns with each row's starting margin, one for each output, in place of "
             "base_score."},
    {"Input", TEXT(label_lower_bound, "a column's name or index"),
     .help = "For survival:aft, the CSV column with the earliest time at which each event may have "
             "happened."},
    {"Input", TEXT(label_upper_bound, "a column's name or index"),
     .help = "For survival:aft, the CSV column with the latest time at which each event may have "
             "happened. Write inf there if it hasn't happened yet."},
    {"Input", TEXT(ignore_columns, "names or indices, separated by commas"),
     .help = "CSV columns to leave out."},
    {"Input", TEXT(categorical_columns, "names or indices, separated by commas"),
     .help = "CSV columns to take as categories, whatever they hold. Text columns are categorical "
             "even if you don't list them."},
    {"Input", TEXT(positive_label, "a label"), .unset = "the class that sorts second",
     .help = "The class whose probability binary:logistic predicts."},

    {"Prediction", CHOICE(output, "value|margin|class|leaf|shap|interactions"), .start = "value",
     .help = "What to predict: the objective's prediction (value), the raw score (margin), the "
             "likeliest class, the leaf in each tree, SHAP values (shap), or SHAP values of pairs "
             "of features (interactions)."},
    {"Prediction", INTEGER(iteration_begin, 0, INT32_MAX), .start = "0",
     .help = "The first round to predict with."},
    {"Prediction", INTEGER(iteration_end, 0, INT32_MAX), .start = "0",
     .help = "Predict with the rounds before this one. 0 means all rounds up to the best one, or "
             "all rounds if there was no early stopping."},
    {"Prediction", PROGRAM("importance_type", PARAM_CHOICE),
     .values = "weight|gain|cover|total_gain|total_cover", .start = "gain",
     .help = "The measure by which importance sorts the features: the number of splits on a "
             "feature (weight), the mean gain or cover of those splits, or their total."},

    {"Execution", FIELD(device, PARAM_DEVICES), .start = "cpu",
     .values = "cpu, cuda, cuda:all, or GPU numbers as in cuda:1 and cuda:0,2,3",
     .help = "Where to run. With several GPUs, each takes a share of the rows."},
    {"Execution", INTEGER(nthread, -1, 4096), .alias = "n_jobs", .start = "0",
     .help = "The number of CPU threads. 0 and -1 use OMP_NUM_THREADS if it is set, and otherwise "
             "all CPUs. In both cases, gbt uses fewer if the data is too small to keep them busy. "
             "It never uses more threads than it has CPUs."},
    {"Execution", INTEGER(workers, 1, 1024), .start = "1",
     .help = "Divides the rows among this many ranks within one process, all on the CPU or all on "
             "one GPU. It is mainly for testing, and is an error with several GPUs."},
    {"Execution", CHOICE(cpu_level, "auto|baseline|avx2|avx512"), .start = "auto",
     .help = "The instruction set; auto is the best that this CPU has."},
    {"Execution", INTEGER(max_cached_hist_node, 1, INT32_MAX), .start = "65536",
     .help = "The most node histograms to keep in memory at once. A lower number saves memory and "
             "costs time."},
    {"Execution", REAL(timeout, 0.001), .start = "1800",
     .help = "The seconds that a rank waits for the others, before the job fails."},
    {"Execution", CHOICE(launcher, "auto|none|mpi"), .start = "auto",
     .help = "Whether the processes of mpirun or srun form one job. With none, each runs alone, as "
             "in a sweep. mpi starts MPI even if gbt doesn't recognise the launcher."},
    {"Execution", TEXT(nccl_path, "a path"), .unset = "searched for",
     .help = "The NCCL library to load for several GPUs."},
    {"Execution", TEXT(mpi_path, "a path"), .unset = "searched for",
     .help = "The file or folder of gbt's MPI plug-in, which connects the processes of mpirun or "
             "srun."},
    {"Execution", FIELD(max_memory, PARAM_BYTES), .values = "a size, as in 400M or 1.5G, or 0",
     .start = "0",
     .help = "The most host memory that a process may use to train, evaluate or bin; 1M is 2^20 "
             "bytes. Bins and trees "
             "that don't fit are kept on disk. 0 means the memory of the machine, or of the "
             "container if that is less."},
    {"Execution", INTEGER(page_rows, 0, INT32_MAX), .start = "0",
     .help = "Forces paging: training goes through the bins in blocks of this many rows. With 0, "
             "gbt pages only when memory is short."},
    {"Execution", CHOICE(histogram_sums, "auto|allreduce|scatter"), .start = "auto",
     .help = "How ranks add up their histograms. With allreduce, every rank gets all sums. With "
             "scatter, each gets the sums of some features, and searches only those. auto uses "
             "scatter where that sends less data."},
    {"Execution", TEXT(checkpoint, "a folder"), .unset = "automatic ones beside the model",
     .help = "The folder in which training saves its state. Running the same command again resumes "
             "from there. Unlike automatic checkpoints, these stay when training has succeeded."},
    {"Execution", REAL(checkpoint_seconds, 0), .start = "600",
     .help =
         "The seconds between checkpoints, also automatic ones. 0 saves one after every round."},

    {"XGBoost's command line", PROGRAM("task", PARAM_CHOICE), .values = "train|pred|dump",
     .start = "train", .help = "What `gbt CONFIG` does, when it is run without a command."},
    {"XGBoost's command line", FIELD(pred_margin, PARAM_BOOL), .start = "0",
     .help = "1 means output=margin."},
    {"XGBoost's command line", INTEGER(ntree_limit, 0, INT32_MAX), .start = "0",
     .help = "Predict with this many trees for each output: iteration_end becomes this number "
             "divided by num_parallel_tree. 0, or more than the model has, means no limit."},
    {"XGBoost's command line", INTEGER(gpu_id, -1, INT32_MAX), .start = "-1",
     .help = "The first GPU to use with tree_method=gpu_hist, which is the old spelling of "
             "device=cuda. With -1, a single process starts at GPU 0."},
    {"XGBoost's command line", INTEGER(n_gpus, -1, MAX_DEVICES), .start = "0",
     .help = "The number of GPUs to use with tree_method=gpu_hist. 0 means one, and -1 means all."},

    {"No effect", METHOD(tree_method, "hist|auto"),
     .help = "gbt always uses histograms, and device= chooses where"},
    {"No effect", METHOD(updater, "grow_quantile_histmaker"), .help = "gbt always uses histograms"},
    {"No effect", FOREIGN("num_target", NULL), .help = "each column of label_column is a target"},
    {"No effect", FOREIGN("silent", NULL), .help = "verbosity=0 silences the log"},
    {"No effect", FOREIGN("predictor", NULL), .help = "device= chooses where to predict"},
    {"No effect", FOREIGN("fail_on_invalid_gpu_id", NULL), .help = "a missing GPU always fails"},
    {"No effect", FOREIGN("validate_parameters", NULL), .help = "keys are always checked"},
    {"No effect", FOREIGN("enable_categorical", NULL),
     .help = "categorical features are always supported"},
    {"No effect", FOREIGN("deterministic_histogram", NULL),
     .help = "results are always deterministic"},
    {"No effect", FOREIGN("single_precision_histogram", NULL),
     .help = "histograms hold exact integer sums"},
    {"No effect", FOREIGN("seed_per_iteration", NULL),
     .help = "random choices always depend on the seed and the round"},
    {"No effect", FOREIGN("sketch_eps", NULL), .help = "max_bin sets the number of bins"},
    {"No effect", FOREIGN("sparse_threshold", NULL), .help = "gbt chooses its own layout"},
    {"No effect", FOREIGN("use_buffer", NULL), .help = "gbt writes no buffer files"},
    {"No effect", FOREIGN("use_rmm", NULL), .help = "gbt allocates device memory itself"},
    {"No effect", FOREIGN("dsplit", "auto|row"), .help = "the data is always divided by rows"},
    {"No effect", FOREIGN("booster_type", "0"), .help = "gbt always boosts trees"},
    {"No effect", FOREIGN("num_feature", NULL), .help = "the data decides the features"},
    {"No effect", FOREIGN("num_pbuffer", NULL), .help = "gbt sizes its own buffers"},
    {"No effect", FOREIGN("debug_verbose", NULL), .help = "verbosity=2 logs more"},
    {"No effect", FOREIGN("sketch_ratio", NULL), .help = "max_bin sets the number of bins"},
    {"No effect", FOREIGN("opt_dense_col", NULL), .help = "gbt chooses its own layout"},
    {"No effect", FOREIGN("cache_opt", NULL), .help = "gbt chooses its own layout"},
    {"No effect", FOREIGN("default_direction", "learn"),
     .help = "each split learns where missing values go"},
    {"No effect", FOREIGN("num_pairsample", "1"),
     .help = "lambdarank_num_pair_per_sample sets the number of pairs"},

    NOT_YET("multi_strategy", "one_output_per_tree"),
    NOT_YET("boost_from_average", "1"),
    NOT_YET("process_type", "default"),
    NOT_YET("refresh_leaf", "1"),
    NOT_YET("lambdarank_unbiased", "0"),
    NOT_YET("lambdarank_bias_norm", "1"),
    {"Not implemented", FOREIGN("feature_selector", ""), .help = "gbt has no linear booster"},
    NOT_YET("top_k", "0"),
    NOT_YET("lambda_bias", "0"),
};

const int32_t param_count = COUNT_OF(param_table);
_Static_assert(COUNT_OF(param_table) <= MAX_PARAMS, "raise MAX_PARAMS");
