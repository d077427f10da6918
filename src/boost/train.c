/* Trains until the loop says to stop. */

#include "boost/checkpoint/checkpoint.h"
#include "data/knots.h"

static gbt_status offer_model(trainer *loop, const train_request *request) {
    if (request->model_period <= 0 || loop->rounds % request->model_period != 0)
        return GBT_OK;
    model so_far = {0};
    bool proceed = true;
    gbt_status status = trainer_copy_model(loop, &so_far);
    if (status == GBT_OK)
        status =
            request->on_model(request->context, model_rounds(&loop->grown) - 1, &so_far, &proceed);
    loop->interrupted |= !proceed;
    model_free(&so_far);
    return status;
}

static gbt_status train_rounds(trainer *loop, checkpoints *saves) {
    recovery_follow(loop->run.request->recovery, loop);
    TRY(checkpoints_resume(saves, loop));
    while (!trainer_is_done(loop)) {
        TRY(trainer_boost(loop, NULL));
        TRY(offer_model(loop, loop->run.request));
        TRY(checkpoints_end_round(saves, loop));
    }
    return trainer_explain_no_split(loop, loop->run.request->on_note, loop->run.request->context);
}

/* The trees of a checkpoint of format 1 split plain floats. */
static gbt_status drop_knots(train_request *request, arena *memory) {
    static const schema plain;
    named_table *valid = ARENA_ARRAY(memory, named_table, request->valid_count);
    for (int32_t i = 0; valid && i < request->valid_count; i++)
        valid[i] = (named_table){request->valid[i].name,
                                 table_with_knots_of(request->valid[i].table, &plain, memory)};
    request->valid = valid;
    request->data = table_with_knots_of(request->data, &plain, memory);
    return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
}

gbt_status train(const train_request *request, model *result, gbt_training_summary *summary) {
    train_request own = *request;
    trainer loop = {.run.request = &own};
    checkpoints saves = {0};
    arena memory = {0};
    *result = (model){0};
    gbt_status status = checkpoints_open(&saves, &own);
    if (status == GBT_OK && own.format_1)
        status = drop_knots(&own, &memory);
    if (status == GBT_OK)
        status = trainer_open(&loop, &own);
    if (status == GBT_OK)
        status = train_rounds(&loop, &saves);
    status = trainer_conclude(&loop, status, "training");
    recovery_release(own.recovery, &loop, status != GBT_OK);
    if (status == GBT_OK && (status = trainer_finish(&loop, result, summary)) != GBT_OK)
        recovery_release(own.recovery, &loop, true);
    trainer_free(&loop);
    checkpoints_free(&saves);
    arena_free(&memory);
    return status;
}
