/* Samples a column and counts its distinct values, and from those chooses its bins. */
#include "data/cuts.h"

static inline uint32_t *slot_of(const value_set *set, uint32_t order) {
    uint32_t at = (uint32_t)(order * 0x9E3779B97F4A7C15U >> 40);
    while (set->slots[at & set->mask] != order && set->slots[at & set->mask] != 0)
        at++;
    return &set->slots[at & set->mask];
}

static gbt_status grow_set(value_set *set) {
    enum { LEAST_SLOTS = 256 };
    const uint32_t slots = set->slots ? 4 * (set->mask + 1) : LEAST_SLOTS;
    value_set larger = {ALLOCATE_ZEROED(uint32_t, slots), slots - 1, set->count};
    if (!larger.slots)
        return OUT_OF_MEMORY();
    for (uint32_t at = 0; set->slots && at <= set->mask; at++)
        if (set->slots[at])
            *slot_of(&larger, set->slots[at]) = set->slots[at];
    memory_free(set->slots);
    *set = larger;
    return GBT_OK;
}

static inline gbt_status note_distinct(column_sketch *self, uint32_t order) {
    value_set *set = &self->distinct;
    if (self->too_many || *slot_of(set, order))
        return GBT_OK;
    *slot_of(set, order) = order;
    self->too_many = ++set->count > self->max_bin && !self->categorical;
    return 4 * (uint32_t)set->count > set->mask ? grow_set(set) : GBT_OK;
}

static gbt_status begin_counting(column_sketch *self) {
    self->counts_distinct = true;
    TRY(grow_set(&self->distinct));
    const uint32_t *sample = self->sample, *end = sample + self->sampled;
    for (uint32_t latest = 0; sample < end && !self->too_many; latest = *sample++) {
        while (sample + 1 < end && *sample == latest)
            sample++;
        TRY(note_distinct(self, *sample));
    }
    return GBT_OK;
}

gbt_status sketch_expect(column_sketch *self, int64_t present) {
    const int64_t size = sample_size_for(self->max_bin);
    self->present = present;
    self->bar = self->categorical ? 0
                : present <= size ? ALL_SAMPLE_KEYS
                                  : (int32_t)divide_up(size * ALL_SAMPLE_KEYS, present);
    return self->counts_distinct || self->bar == ALL_SAMPLE_KEYS ? GBT_OK : begin_counting(self);
}

static void thin_sample(column_sketch *self) {
    int64_t kept = 0;
    for (int64_t i = 0; i < self->sampled; i++) {
        self->sample[kept] = self->sample[i];
        self->sample_keys[kept] = self->sample_keys[i];
        kept += self->sample_keys[i] < self->bar;
    }
    self->sampled = kept;
}

/* Thins a full sample, and lets it grow only if that freed little. */
static gbt_status make_room(column_sketch *self, int64_t more) {
    if (self->sampled + more <= self->sample_key_room)
        return GBT_OK;
    thin_sample(self);
    const int64_t expected = min_i64(self->present, sample_size_for(self->max_bin));
    const int64_t needed =
        max_i64(self->sampled + self->sampled / 16, expected + expected / 8) + more;
    TRY(RESERVE(self->sample, self->sample_room, needed));
    return RESERVE(self->sample_keys, self->sample_key_room, needed);
}

gbt_status sketch_count(column_sketch *self, const float *values, int64_t stride, int32_t count) {
    for (int32_t i = 0; self->counts_distinct && !self->too_many && i < count; i++) {
        const value_set set = self->distinct;
        while (i < count &&
               (*slot_of(&set, float_order(values[i * stride])) || isnan(values[i * stride])))
            i++;
        if (i < count)
            TRY(note_distinct(self, float_order(values[i * stride])));
    }
    return GBT_OK;
}

gbt_status sketch_sample(column_sketch *self, const float *values, const uint16_t *sample_keys,
                         int32_t count) {
    if (self->bar == 0)
        return GBT_OK;
    TRY(make_room(self, count));
    uint32_t *restrict sample = self->sample;
    uint16_t *restrict kept = self->sample_keys;
    int64_t sampled = self->sampled;
    for (int32_t i = 0, bar = self->bar; i < count; i++) {
        sample[sampled] = float_order(values[i]);
        kept[sampled] = sample_keys[i];
        sampled += (sample_keys[i] < bar) & !isnan(values[i]);
    }
    self->sampled = sampled;
    return GBT_OK;
}

void sketch_put(column_sketch *self, byte_buffer *out) {
    const value_set *set = &self->distinct;
    thin_sample(self);
    put_number(out, self->sampled);
    put_items(out, self->sample, self->sampled, sizeof *self->sample);
    put_number(out, set->count);
    for (uint32_t at = 0; set->slots && at <= set->mask; at++)
        if (set->slots[at])
            put_items(out, &set->slots[at], 1, sizeof *set->slots);
}

gbt_status sketch_take(column_sketch *self, byte_reader *in) {
    const int64_t count = take_count(in, sizeof *self->sample);
    const void *sample = take_items(in, count, sizeof *self->sample);
    if (sample && count > 0) {
        TRY(make_room(self, count));
        memcpy(self->sample + self->sampled, sample, (size_t)count * sizeof *self->sample);
        memset(self->sample_keys + self->sampled, 0, (size_t)count * sizeof *self->sample_keys);
        self->sampled += count;
    }
    uint32_t order;
    const int64_t distinct = take_count(in, sizeof order);
    const char *orders = take_items(in, distinct, sizeof order);
    for (int64_t i = 0; orders && i < distinct; i++) {
        memcpy(&order, orders + i * sizeof order, sizeof order);
        TRY(note_distinct(self, order));
    }
    return GBT_OK;
}

static int64_t run_length(const uint32_t *sorted, int64_t count, int64_t first) {
    int64_t end = first + 1;
    while (end < count && sorted[end] == sorted[first])
        end++;
    return end - first;
}

/* Writes at most `limit` edges of bins that hold about equal shares of the sample, and returns
 * their number. A value that fills a share by itself gets a bin of its own, and the other values
 * divide the other bins, so that a column of mostly zeros still uses them all. */
static int32_t quantile_edges(const uint32_t *sorted, int64_t count, int32_t limit, float *edges) {
    int64_t heavy_left = 0, light_rows_left = count, values_left = count > 0;
    for (int64_t at = 1; at < count; at++)
        values_left += sorted[at] != sorted[at - 1];
    const int64_t most_light = count / max_i32(limit, 1);
    for (int64_t at = 0; at + most_light < count; at++) {
        if (sorted[at] != sorted[at + most_light])
            continue;
        const int64_t length = run_length(sorted, count, at);
        heavy_left++;
        light_rows_left -= length;
        at += length - 1;
    }
    int32_t bins = 0;
    int64_t in_bin = 0; /* light rows in the open bin */
    bool after_heavy = false;
    for (int64_t at = 0, length; at < count; at += length, values_left--) {
        length = run_length(sorted, count, at);
        bool heavy = length > most_light;
        int64_t spare = limit - bins - heavy_left;
        bool full = after_heavy || in_bin * spare >= light_rows_left || values_left <= limit - bins;
        if (bins == 0 || (bins < limit && (heavy || (spare > 0 && full)))) {
            edges[bins++] = float_from_order(sorted[at]);
            in_bin = 0;
        }
        in_bin += heavy ? 0 : length;
        light_rows_left -= heavy ? 0 : length;
        heavy_left -= heavy;
        after_heavy = heavy;
    }
    return bins;
}

void value_set_list(const value_set *set, uint32_t *orders) {
    for (uint32_t at = 0, count = 0; at <= set->mask; at++)
        if (set->slots[at])
            orders[count++] = set->slots[at];
}

gbt_status sketch_cut(column_sketch *self, int64_t rows, feature_cuts *cuts) {
    if (!self->counts_distinct && self->sampled > 8 * (int64_t)self->max_bin)
        TRY(begin_counting(self)); /* which may spare the sort */
    const int32_t limit =
        self->categorical ? self->distinct.count : self->max_bin - (self->present < rows);
    const bool all_fit = self->counts_distinct && self->distinct.count <= limit;
    if (!all_fit && self->bar < ALL_SAMPLE_KEYS)
        thin_sample(self);
    uint32_t *orders = all_fit ? self->distinct.slots : self->sample;
    if (all_fit)
        value_set_list(&self->distinct, orders);
    const int64_t count = all_fit ? self->distinct.count : self->sampled;
    uint32_t *scratch = ALLOCATE(uint32_t, count);
    *cuts = (feature_cuts){.id = self->id,
                           .categorical = self->categorical,
                           .present = self->present,
                           .edges = scratch ? ALLOCATE(float, min_i64(limit, count)) : NULL};
    if (cuts->edges) {
        sort_u32(orders, scratch, count);
        cuts->bins = quantile_edges(orders, count, limit, cuts->edges);
    }
    memory_free(scratch);
    return cuts->edges ? GBT_OK : OUT_OF_MEMORY();
}

void sketch_free(column_sketch *self) {
    memory_free(self->sample);
    memory_free(self->sample_keys);
    memory_free(self->distinct.slots);
    *self = (column_sketch){0};
}
