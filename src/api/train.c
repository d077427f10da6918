/* The public function that trains. */
#include "boost/train.h"
#include "api/handles.h"

typedef struct relay {
    const gbt_training *training;
    float_mode hosts_mode; /* in which its callback runs */
    gbt_score *scores;     /* room for every metric on every set */
} relay;

static bool relay_round(void *context, int32_t round, const round_score *scores, int32_t count) {
    relay *self = context;
    for (int32_t i = 0; i < count; i++)
        self->scores[i] = (gbt_score){scores[i].set, scores[i].metric, scores[i].value};
    float_mode_leave(self->hosts_mode);
    bool proceed = self->training->on_round(self->training->context, round, self->scores, count);
    self->hosts_mode = float_mode_enter();
    return proceed;
}

static gbt_status run(const gbt_training *training, model *result, train_summary *summary) {
    enum { IMPLIED_SETS = 2 }; /* valid_fraction's and eval_train's */
    int64_t sets = training->valid_count;
    named_table *valid = ALLOCATE(named_table, sets);
    relay link = {training, .scores = ALLOCATE(gbt_score, (sets + IMPLIED_SETS) * METRIC_COUNT)};
    gbt_status status = valid && link.scores ? GBT_OK : OUT_OF_MEMORY();
    if (status == GBT_OK) {
        for (int64_t i = 0; i < sets; i++)
            valid[i] = (named_table){training->valid[i].name, &training->valid[i].data->table};
        train_request request = {.params = settings_of(training->params),
                                 .data = &training->data->table,
                                 .valid = valid,
                                 .valid_count = (int32_t)sets,
                                 .model_in = training->model_in ? &training->model_in->model : NULL,
                                 .on_round = training->on_round ? relay_round : NULL,
                                 .context = &link};
        link.hosts_mode = float_mode_enter();
        status = train(&request, result, summary);
        float_mode_leave(link.hosts_mode);
    }
    memory_free(valid);
    memory_free(link.scores);
    return status;
}

gbt_status gbt_train(const gbt_training *training, gbt_model **booster,
                     gbt_training_summary *summary) {
    CLEAR_RESULT(booster);
    NOT_NULL(training);
    NOT_NULL(training->data);
    int64_t sets = training->valid_count;
    REQUIRE(sets == 0 || (sets > 0 && sets <= INT16_MAX && training->valid),
            "valid doesn't hold valid_count sets");
    for (int64_t i = 0; i < sets; i++)
        REQUIRE(training->valid[i].name && training->valid[i].data,
                "a validation set lacks its name or its data");
    gbt_model *made = ALLOCATE_ZEROED(gbt_model, 1);
    if (!made)
        return OUT_OF_MEMORY();
    train_summary done = {0};
    TRY(deliver_model(run(training, &made->model, &done), made, booster));
    if (summary)
        *summary = (gbt_training_summary){done.rounds,        done.ranks,       done.train_rows,
                                          done.held_out_rows, done.bin_seconds, done.boost_seconds};
    return GBT_OK;
}
