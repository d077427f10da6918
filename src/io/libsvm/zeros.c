/* Learns from a libsvm file in which features it leaves zeros out. */
#include "io/libsvm/libsvm.h"

enum { RECENT_ZEROS = 1 << 15 };

static gbt_status drop_repeats(column_list *list) {
    uint32_t *scratch = ALLOCATE(uint32_t, list->count);
    if (!scratch)
        return OUT_OF_MEMORY();
    if (list->count > 0)
        list->count = (int32_t)sort_distinct((uint32_t *)list->items, scratch, list->count);
    memory_free(scratch);
    return GBT_OK;
}

static inline bool is_new_zero(const zero_survey *self, int32_t feature, float value) {
    return (value == 0) & (self->recent[feature & (RECENT_ZEROS - 1)] != feature + 1);
}

/* Repeats are dropped when the list is full, so its size follows the distinct features. */
static gbt_status add_zero(zero_survey *self, int32_t feature) {
    self->recent[feature & (RECENT_ZEROS - 1)] = feature + 1;
    column_list *list = &self->written;
    if (list->count == list->capacity) {
        TRY(drop_repeats(list));
        TRY(RESERVE(list->items, list->capacity, 2 * (int64_t)list->count + 1));
    }
    return column_list_add(list, feature);
}

static gbt_status note_zeros(zero_survey *self, const libsvm_line *line) {
    if (!self->recent && !(self->recent = ALLOCATE_ZEROED(int32_t, RECENT_ZEROS)))
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < line->count; i++)
        if (is_new_zero(self, line->index[i], line->values[i]))
            TRY(add_zero(self, line->index[i]));
    return GBT_OK;
}

/* Keeps in `always` only the features that are among these too, which ascend. */
static gbt_status meet(zero_survey *self, const int32_t *index, int32_t count) {
    column_list *always = &self->always;
    if (!self->has_rows) {
        self->has_rows = true;
        return column_list_extend(always, &(column_list){(int32_t *)index, count, 0});
    }
    if (always->count == 0 ||
        (count >= always->count &&
         memcmp(always->items, index, (size_t)always->count * sizeof *index) == 0))
        return GBT_OK;
    int32_t kept = 0;
    for (int32_t i = 0, at = 0; i < always->count; i++) {
        while (at < count && index[at] < always->items[i])
            at++;
        if (at < count && index[at] == always->items[i])
            always->items[kept++] = always->items[i];
    }
    always->count = kept;
    return GBT_OK;
}

/* Dense data has zeros in most lines, but its indices are consecutive, and so are their slots. */
static bool may_have_new_zero(const zero_survey *self, const libsvm_line *line) {
    const int32_t count = (int32_t)line->count, first = count > 0 ? line->index[0] : 0;
    int32_t any = 0;
    if (self->recent && count > 0 && line->index[count - 1] - first == count - 1 &&
        line->index[count - 1] < RECENT_ZEROS)
        for (int32_t i = 0; i < count; i++)
            any |= (line->values[i] == 0) & (self->recent[first + i] != first + i + 1);
    else
        for (int32_t i = 0; i < count; i++)
            any |= line->values[i] == 0;
    return any;
}

gbt_status zeros_note(zero_survey *self, const libsvm_line *line) {
    if (may_have_new_zero(self, line))
        TRY(note_zeros(self, line));
    self->has_first |= line->count > 0 && line->index[0] == 0;
    return meet(self, line->index, (int32_t)line->count);
}

gbt_status zeros_absorb(zero_survey *self, const zero_survey *other) {
    self->has_first |= other->has_first;
    TRY(column_list_extend(&self->written, &other->written));
    return other->has_rows ? meet(self, other->always.items, other->always.count) : GBT_OK;
}

static gbt_status take_survey(void *context, byte_reader *bytes) {
    zero_survey other = {.has_rows = take_number(bytes, 0, 1)};
    other.has_first = take_number(bytes, 0, 1);
    gbt_status status = column_list_take(bytes, INT32_MAX, &other.written);
    if (status == GBT_OK)
        status = column_list_take(bytes, INT32_MAX, &other.always);
    if (status == GBT_OK)
        status = zeros_absorb(context, &other);
    zeros_free(&other);
    return status;
}

gbt_status zeros_share(zero_survey *self, communicator *cluster) {
    byte_buffer mine = {0};
    TRY(drop_repeats(&self->written));
    put_number(&mine, self->has_rows);
    put_number(&mine, self->has_first);
    column_list_put(&self->written, &mine);
    column_list_put(&self->always, &mine);
    return share_bytes(cluster, &mine, take_survey, self);
}

gbt_status zeros_conclude(const zero_survey *self, int32_t features, missing_rule *rule) {
    TRY(column_list_extend(&rule->written, &self->written));
    TRY(column_list_extend(&rule->written, &self->always));
    TRY(drop_repeats(&rule->written));
    rule->zeros = rule->written.count < features - !self->has_first; /* indices may start at 1 */
    if (!rule->zeros)
        column_list_free(&rule->written);
    return GBT_OK;
}

void zeros_free(zero_survey *self) {
    column_list_free(&self->written);
    column_list_free(&self->always);
    memory_free(self->recent);
    *self = (zero_survey){0};
}
