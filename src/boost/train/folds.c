/* Shuffles, stratifies and deals. */
#include "boost/train/run.h"

/* Each card has a unit in its low half. Units of weight zero don't count as positions. */
static int64_t shuffle(const table *data, const params *settings, uint64_t *cards,
                       uint64_t *scratch) {
    int64_t count = 0;
    for (int64_t unit = 0; unit < unit_count(data); unit++)
        if (row_weight(data->weights, unit_start(data, unit)) > 0) {
            uint64_t bits = random_bits((uint64_t)settings->seed, 0, RANDOM_FOLDS, (uint64_t)count);
            cards[count++] = bits << 32 | (uint64_t)unit;
        }
    sort_by_high_half(cards, scratch, count);
    return count;
}

static void group_classes(const table *data, uint64_t *cards, uint64_t *scratch, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint32_t row = (uint32_t)cards[i];
        cards[i] = (uint64_t)lroundf(data->labels[row]) << 32 | row;
    }
    sort_by_high_half(cards, scratch, count);
}

static gbt_status deal(const table *data, const params *settings, uint64_t *cards,
                       uint16_t *folds) {
    uint64_t *scratch = cards + data->rows;
    int64_t count = shuffle(data, settings, cards, scratch);
    if (count < settings->nfold)
        return FAIL(GBT_ERROR_DATA, "nfold=%d needs as many %s, and the data has %lld; lower it",
                    settings->nfold, data->queries ? "queries" : "rows", (long long)count);
    label_kind kind = params_objective(settings)->labels;
    if (!data->queries && (kind == LABELS_BINARY || kind == LABELS_CLASSES))
        group_classes(data, cards, scratch, count);
    for (int64_t row = 0; row < data->rows; row++)
        folds[row] = NO_FOLD;
    for (int64_t i = 0; i < count; i++) {
        int64_t unit = (uint32_t)cards[i];
        for (int64_t row = unit_start(data, unit); row < unit_start(data, unit + 1); row++)
            folds[row] = (uint16_t)(i % settings->nfold);
    }
    return GBT_OK;
}

gbt_status folds_deal(const table *data, const params *settings, uint16_t *folds) {
    uint64_t *cards = ALLOCATE(uint64_t, 2 * data->rows);
    gbt_status status = cards ? deal(data, settings, cards, folds) : OUT_OF_MEMORY();
    memory_free(cards);
    return status;
}
