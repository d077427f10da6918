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
        self->sample_rows[kept] = self->sample_rows[i];
        kept += sample_key_of(*self->weights, self->sample_rows[i]) < self->bar;
    }
    self->sampled = kept;
}

/* The rows lie behind the values, in one block. */
static gbt_status resize_sample(column_sketch *self, int64_t room) {
    uint32_t *block = memory_allocate(room, SAMPLED_BYTES);
    if (!block)
        return OUT_OF_MEMORY();
    if (self->sampled > 0) {
        memcpy(block, self->sample, (size_t)self->sampled * sizeof *block);
        memcpy(block + room, self->sample_rows, (size_t)self->sampled * sizeof *block);
    }
    memory_free(self->sample);
    self->sample = block;
    self->sample_rows = block + room;
    self->sample_room = room;
    return GBT_OK;
}

/* Thins a full sample, and lets it grow only if that freed little. It doubles until it has the size
 * that it is likely to end with. */
static gbt_status make_room(column_sketch *self, int64_t more) {
    if (self->sampled + more <= self->sample_room)
        return GBT_OK;
    thin_sample(self);
    const int64_t size = sample_size_for(self->max_bin), expected = min_i64(self->present, size);
    const int64_t needed =
        max_i64(self->sampled + self->sampled / 16, expected + expected / 8) + more;
    if (needed <= self->sample_room)
        return GBT_OK;
    const int64_t likely = min_i64(self->rows, size);
    return resize_sample(self, max_i64(needed + needed / 32,
                                       min_i64(2 * self->sample_room, likely + likely / 8 + more)));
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

gbt_status sketch_sample(column_sketch *self, const float *values, const uint32_t *rows,
                         int32_t count) {
    if (self->bar == 0)
        return GBT_OK;
    TRY(make_room(self, count));
    uint32_t *restrict sample = self->sample;
    uint32_t *restrict kept = self->sample_rows;
    const row_weights weights = *self->weights;
    int64_t sampled = self->sampled;
    for (int32_t i = 0, bar = self->bar; i < count; i++) {
        sample[sampled] = float_order(values[i]);
        kept[sampled] = rows[i];
        sampled += (sample_key_of(weights, rows[i]) < bar) & !isnan(values[i]);
    }
    self->sampled = sampled;
    return GBT_OK;
}

/* Without weights the rows needn't travel: the first row, whose key is 0, stands in for them. */
void sketch_put(column_sketch *self, byte_buffer *out) {
    const value_set *set = &self->distinct;
    thin_sample(self);
    put_number(out, self->sampled);
    put_items(out, self->sample, self->sampled, sizeof *self->sample);
    put_items(out, self->sample_rows, self->weights->values ? self->sampled : 0, sizeof(uint32_t));
    put_number(out, set->count);
    for (uint32_t at = 0; set->slots && at <= set->mask; at++)
        if (set->slots[at])
            put_items(out, &set->slots[at], 1, sizeof *set->slots);
}

gbt_status sketch_take(column_sketch *self, byte_reader *in) {
    const int64_t count = take_count(in, sizeof *self->sample);
    const void *sample = take_items(in, count, sizeof *self->sample);
    const void *rows = self->weights->values ? take_items(in, count, sizeof(uint32_t)) : NULL;
    if (sample && count > 0) {
        TRY(make_room(self, count));
        memcpy(self->sample + self->sampled, sample, (size_t)count * sizeof *self->sample);
        if (rows)
            memcpy(self->sample_rows + self->sampled, rows, (size_t)count * sizeof(uint32_t));
        else
            memset(self->sample_rows + self->sampled, 0, (size_t)count * sizeof(uint32_t));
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

/* Writes at most `limit` edges of bins that hold about equal shares of the weight, and returns
 * their number. `ends` has the weight up to and with each of the distinct `values`. A value that
 * fills a share by itself gets a bin of its own, and the other values divide the other bins, so
 * that a column of mostly zeros still uses them all. */
static int32_t quantile_edges(const uint32_t *values, const int64_t *ends, int64_t count,
                              int32_t limit, float *edges) {
    int64_t heavy_left = 0, light_left = count > 0 ? ends[count - 1] : 0;
    const int64_t most_light = light_left / max_i32(limit, 1);
    for (int64_t at = 0, before = 0; at < count; before = ends[at++])
        if (ends[at] - before > most_light) {
            heavy_left++;
            light_left -= ends[at] - before;
        }
    int32_t bins = 0;
    int64_t in_bin = 0; /* the light values' weight in the open bin */
    bool after_heavy = false;
    for (int64_t at = 0, before = 0; at < count; before = ends[at++]) {
        const int64_t weight = ends[at] - before;
        bool heavy = weight > most_light;
        int64_t spare = limit - bins - heavy_left;
        bool full = after_heavy || in_bin * spare >= light_left || count - at <= limit - bins;
        if (bins == 0 || (bins < limit && (heavy || (spare > 0 && full)))) {
            edges[bins++] = float_from_order(values[at]);
            in_bin = 0;
        }
        in_bin += heavy ? 0 : weight;
        light_left -= heavy ? 0 : weight;
        heavy_left -= heavy;
        after_heavy = heavy;
    }
    return bins;
}

/* The next two sort values, leave each in `orders` once with its entry in `ends`, and return how
 * many there are. */
static int64_t tally_values(uint32_t *orders, int64_t count, int64_t *ends) {
    sort_u32(orders, (uint32_t *)ends, count);
    int64_t last = 0;
    for (int64_t i = 0; i < count; i++) {
        last += orders[i] != orders[last];
        orders[last] = orders[i];
        ends[last] = i + 1;
    }
    return last + (count > 0);
}

/* A sampled row also stands for those like it that weren't: its weight is divided by its chance.
 * Light rows count for a share of the mean at least, so that they keep some bins. Weights become
 * whole units, of a power of two, so the order of equal values can't matter. `ends` has room for
 * the sample twice. */
static int64_t tally_weights(column_sketch *self, int64_t *ends) {
    enum { MEAN_BITS = 14 };
    const double mean = self->weights->mean, chance = (double)self->bar / ALL_SAMPLE_KEYS;
    const double per_weight = double_power_of_two(MEAN_BITS - 1 - ilogb(mean));
    uint64_t *entries = (uint64_t *)ends + self->sampled;
    for (int64_t i = 0; i < self->sampled; i++)
        entries[i] = (uint64_t)self->sample[i] << 32 | self->sample_rows[i];
    sort_by_high_half(entries, (uint64_t *)ends, self->sampled);
    int64_t count = 0;
    for (int64_t i = 0, sum = 0; i < self->sampled; i++) {
        const double weight = self->weights->values[(uint32_t)entries[i]];
        sum += (int64_t)(per_weight * (weight > mean ? fmax(mean, weight * chance)
                                                     : fmax(weight, mean / LIGHT_ROWS)));
        count += i == 0 || entries[i] >> 32 != entries[i - 1] >> 32;
        self->sample[count - 1] = (uint32_t)(entries[i] >> 32);
        ends[count - 1] = sum;
    }
    return count;
}

void value_set_list(const value_set *set, uint32_t *orders) {
    for (uint32_t at = 0, count = 0; at <= set->mask; at++)
        if (set->slots[at])
            orders[count++] = set->slots[at];
}

gbt_status sketch_cut(column_sketch *self, feature_cuts *cuts) {
    if (!self->counts_distinct && self->sampled > 8 * (int64_t)self->max_bin)
        TRY(begin_counting(self)); /* which may spare the sort */
    const int32_t limit =
        self->categorical ? self->distinct.count : self->max_bin - (self->present < self->rows);
    const bool all_fit = self->counts_distinct && self->distinct.count <= limit;
    if (!all_fit && self->bar < ALL_SAMPLE_KEYS)
        thin_sample(self);
    uint32_t *orders = all_fit ? self->distinct.slots : self->sample;
    if (all_fit)
        value_set_list(&self->distinct, orders);
    const int64_t count = all_fit ? self->distinct.count : self->sampled;
    const bool weighted = self->weights->values && !all_fit;
    int64_t *ends = ALLOCATE(int64_t, weighted ? 2 * count : count);
    *cuts = (feature_cuts){.id = self->id,
                           .categorical = self->categorical,
                           .present = self->present,
                           .edges = ends ? ALLOCATE(float, min_i64(limit, count)) : NULL};
    if (cuts->edges) {
        const int64_t distinct =
            weighted ? tally_weights(self, ends) : tally_values(orders, count, ends);
        cuts->bins = quantile_edges(orders, ends, distinct, limit, cuts->edges);
    }
    memory_free(ends);
    return cuts->edges ? GBT_OK : OUT_OF_MEMORY();
}

int64_t sketch_bytes(const column_sketch *self) {
    return SKETCH_BYTES + self->sample_room * SAMPLED_BYTES +
           (self->distinct.mask + 1L) * (int64_t)sizeof(uint32_t);
}

void sketch_free(column_sketch *self) {
    memory_free(self->sample);
    memory_free(self->distinct.slots);
    *self = (column_sketch){0};
}
