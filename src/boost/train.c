/* Trains until the loop says to stop. */
#include "boost/train.h"

#include "boost/trainer.h"

gbt_status train(const train_request *request, model *result, train_summary *summary) {
    trainer loop;
    *result = (model){0};
    gbt_status status = trainer_open(&loop, request);
    while (status == GBT_OK && !trainer_is_done(&loop))
        status = trainer_boost(&loop, NULL);
    if (status == GBT_OK)
        status = trainer_finish(&loop, result, summary);
    trainer_free(&loop);
    return status;
}
