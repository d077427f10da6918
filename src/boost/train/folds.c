/* Chooses the rows that are held out: by valid_fraction, and by each fold of cross-validation. */
#include "boost/train/run.h"

#include "loss/labels.h"

/* A table's rows by class. Rows of weight zero have none, and don't count as positions, so they
 * don't even change which of the others are chosen. They are held out in units: by the query, or
 * one by one if there are none. */
typedef struct strata {
    const table *data;
    uint64_t seed;
    int32_t classes;   /* 1 if the labels are no classes */
    int32_t present;   /* those that have a row */
    int32_t *class_of; /* [rows], or NO_CLASS */
    int64_t *sizes;    /* [classes], in rows */
    int64_t rows;      /* of all classes */
    int64_t units;     /* that have a row of some class */
    arena memory;
} strata;

enum { NO_CLASS = -1 };

static int64_t unit_count(const table *data) {
    return data->queries ? data->queries : data->rows;
}

static int64_t unit_start(const table *data, int64_t unit) {
    return data->queries ? data->query_start[unit] : unit;
}

/* Its rows that have a class. */
static int64_t unit_rows(const strata *self, int64_t unit) {
    int64_t rows = 0;
    for (int64_t row = unit_start(self->data, unit); row < unit_start(self->data, unit + 1); row++)
        rows += self->class_of[row] != NO_CLASS;
    return rows;
}

/* Cox's classes are the events and the censored times. */
static int32_t count_strata(const objective *task, const table *data) {
    if (task->labels == LABELS_CLASSES)
        return count_classes(data);
    return task->labels == LABELS_BINARY || task->id == OBJECTIVE_COX ? 2 * label_columns_of(data)
                                                                      : 1;
}

/* Each binary target has two classes of its own. */
static int32_t class_in_column(const objective *task, const table *data, int64_t row,
                               int32_t column) {
    const float label = data->labels[column * data->rows + row];
    return task->id == OBJECTIVE_COX ? label > 0 : 2 * column + (int32_t)lroundf(label);
}

/* A row with several targets goes by the rarest of its classes. Without a `task` there is one
 * class. The caller frees the memory even after a failure. */
static gbt_status stratify(strata *self, const table *data, const objective *task,
                           const params *settings) {
    *self =
        (strata){data, (uint64_t)settings->seed, .classes = task ? count_strata(task, data) : 1};
    self->class_of = ARENA_ARRAY(&self->memory, int32_t, data->rows);
    self->sizes = ARENA_ZEROED(&self->memory, int64_t, self->classes);
    int64_t *labelled = ARENA_ZEROED(&self->memory, int64_t, self->classes);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    const int32_t columns = task && self->classes > 1 ? label_columns_of(data) : 0;
    for (int32_t column = 0; columns > 1 && column < columns; column++)
        for (int64_t row = 0; row < data->rows; row++)
            labelled[class_in_column(task, data, row, column)] +=
                row_weight(data->weights, row) > 0;
    for (int64_t row = 0; row < data->rows; row++) {
        int32_t rarest = 0;
        for (int32_t column = 0; column < columns; column++) {
            const int32_t own = class_in_column(task, data, row, column);
            rarest = column == 0 || labelled[own] < labelled[rarest] ? own : rarest;
        }
        self->class_of[row] = row_weight(data->weights, row) > 0 ? rarest : NO_CLASS;
        if (self->class_of[row] != NO_CLASS)
            self->present += self->sizes[rarest]++ == 0;
    }
    for (int64_t unit = 0; unit < unit_count(data); unit++) {
        const int64_t rows = unit_rows(self, unit);
        self->rows += rows;
        self->units += rows > 0;
    }
    return GBT_OK;
}

/* Whether a part of so many units can take some of every class, however rare, and still be in about
 * the right proportions. */
static bool has_room_for_all(const strata *self, double units) {
    return self->present <= 2 + units / 4;
}

static void assign(const strata *self, int64_t unit, int32_t part, uint16_t *parts) {
    for (int64_t row = unit_start(self->data, unit); row < unit_start(self->data, unit + 1); row++)
        parts[row] = self->class_of[row] == NO_CLASS ? NO_FOLD : (uint16_t)part;
}

/* Gives a card for each of the `units`, with the unit in its low half, and then room for as many.
 * NULL if memory ran out. */
static uint64_t *shuffle(strata *self, random_purpose purpose) {
    uint64_t *cards = ARENA_ARRAY(&self->memory, uint64_t, 2 * self->units);
    if (!cards)
        return NULL;
    for (int64_t unit = 0, count = 0; unit < unit_count(self->data); unit++)
        if (unit_rows(self, unit) > 0) {
            cards[count] =
                random_bits(self->seed, 0, purpose, (uint64_t)count) << 32 | (uint64_t)unit;
            count++;
        }
    sort_by_high_half(cards, cards + self->units, self->units);
    return cards;
}

/* The class of a unit that is a row, or of any unit if there is just one class. */
static int32_t class_of_unit(const strata *self, int64_t unit) {
    return self->data->queries ? 0 : self->class_of[unit];
}

/* Class after class, to each fold in turn. */
static gbt_status deal_in_turn(strata *self, int32_t count, uint16_t *folds) {
    uint64_t *cards = shuffle(self, RANDOM_FOLDS);
    if (!cards)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < self->units; i++)
        cards[i] = (uint64_t)class_of_unit(self, (uint32_t)cards[i]) << 32 | (uint32_t)cards[i];
    sort_by_high_half(cards, cards + self->units, self->units);
    for (int64_t i = 0; i < self->units; i++)
        assign(self, (uint32_t)cards[i], (int32_t)(i % count), folds);
    return GBT_OK;
}

/* One class's part of a hold-out. */
typedef struct class_sample {
    int64_t units, held;
    int64_t seen, taken; /* so far */
    int64_t chosen;      /* the position of the latest that was drawn */
} class_sample;

/* Each class gives its share, and passes what rounding leaves over to the next. The largest makes
 * up the total. A class keeps a row to train on. */
static void share_out(const strata *self, int64_t held, class_sample *samples) {
    const int64_t least = has_room_for_all(self, (double)held);
    int32_t largest = 0;
    for (int32_t k = 0; k < self->classes; k++) {
        samples[k].units = self->data->queries ? self->units : self->sizes[k];
        largest = samples[k].units > samples[largest].units ? k : largest;
    }
    int64_t left = held, rest = self->units / 2;
    for (int32_t k = 0; k < self->classes; k++) {
        if (k == largest || samples[k].units == 0)
            continue;
        rest += samples[k].units * held;
        left -= samples[k].held = min_i64(max_i64(rest / self->units, least), samples[k].units - 1);
        rest %= self->units;
    }
    samples[largest].held = max_i64(min_i64(left, samples[largest].units - 1), 1);
}

/* Takes one random unit from each of as many even runs of a class as it gives. */
static gbt_status sample_classes(strata *self, int64_t held, uint16_t *parts) {
    class_sample *samples = ARENA_ZEROED(&self->memory, class_sample, self->classes);
    if (!samples)
        return OUT_OF_MEMORY();
    share_out(self, held, samples);
    for (int64_t unit = 0; unit < unit_count(self->data); unit++) {
        if (unit_rows(self, unit) == 0)
            continue;
        const int32_t k = class_of_unit(self, unit);
        class_sample *own = &samples[k];
        if (own->taken < own->held && (own->taken == 0 || own->seen > own->chosen))
            own->chosen = sample_member(self->seed + (uint64_t)k, RANDOM_HOLD_OUT, own->units,
                                        own->held, own->taken++);
        assign(self, unit, own->held > 0 && own->seen == own->chosen, parts);
        own->seen++;
    }
    return GBT_OK;
}

/* Queries of several classes are packed into parts one by one. A part's load of a class is the
 * share of that class's rows that it has. */
typedef struct packing {
    const strata *of;
    int32_t count;   /* of parts */
    double fraction; /* that the second of two is to have; 0 if all are to be equal */
    bool spreads;    /* every part has room for every class */
    double *loads;   /* [count][classes] */
    int64_t *rows;   /* [count] */
    double *brought; /* [classes]: the loads of the query at hand */
} packing;

/* Fills `brought`, and gives its chief class: that of which the query has the largest share. */
static int32_t weigh_query(const packing *self, int64_t q) {
    const strata *of = self->of;
    const int32_t *first = of->class_of + unit_start(of->data, q),
                  *end = of->class_of + unit_start(of->data, q + 1);
    int32_t chief = NO_CLASS;
    for (const int32_t *k = first; k < end; k++)
        if (*k != NO_CLASS)
            self->brought[*k] = 0;
    for (const int32_t *k = first; k < end; k++)
        if (*k != NO_CLASS) {
            self->brought[*k] += 1 / (double)of->sizes[*k];
            chief = chief == NO_CLASS || self->brought[*k] > self->brought[chief] ? *k : chief;
        }
    return chief;
}

/* What the query would add to the sum of load^2 / share over parts and classes. That sum is least
 * when all loads are the shares. Classes that are too small to spread would all go to the largest
 * part, so then the parts' sizes count too, and weigh more. */
static double added_cost(const packing *self, int64_t q, int32_t part) {
    const strata *of = self->of;
    const double *loads = self->loads + (int64_t)part * of->classes;
    double cost = 0;
    for (int64_t row = unit_start(of->data, q); row < unit_start(of->data, q + 1); row++) {
        const int32_t k = of->class_of[row];
        cost += k == NO_CLASS ? 0 : (2 * loads[k] + self->brought[k]) / (double)of->sizes[k];
    }
    if (!self->spreads) {
        const double rows = (double)unit_rows(of, q), weight = of->present / (double)of->rows;
        cost += weight * weight * rows * (2 * (double)self->rows[part] + rows);
    }
    return self->fraction == 0 ? cost : cost / (part == 1 ? self->fraction : 1 - self->fraction);
}

/* The part where it costs least, and of those the smallest. But first comes one that lacks its
 * chief class, and for the `last` query one that is still empty. */
static int32_t choose_part(const packing *self, int64_t q, bool last) {
    const strata *of = self->of;
    const int32_t chief = weigh_query(self, q);
    int32_t best = 0, best_need = -1;
    double best_cost = 0;
    for (int32_t part = 0; part < self->count; part++) {
        const int32_t need =
            2 * (last && self->rows[part] == 0) +
            (self->spreads && self->loads[(int64_t)part * of->classes + chief] == 0);
        const double cost = added_cost(self, q, part);
        if (need != best_need   ? need > best_need
            : cost != best_cost ? cost < best_cost
                                : self->rows[part] < self->rows[best]) {
            best = part;
            best_need = need;
            best_cost = cost;
        }
    }
    return best;
}

/* Large queries go first, so that small ones can even the parts out. The seed orders those that are
 * within about a factor of two. */
static gbt_status pack_queries(strata *of, int32_t count, double fraction, uint16_t *parts) {
    const double smallest = fraction == 0 ? 1.0 / count : fmin(fraction, 1 - fraction);
    const packing self = {of,
                          count,
                          fraction,
                          has_room_for_all(of, smallest * (double)of->units),
                          ARENA_ZEROED(&of->memory, double, (int64_t)count * of->classes),
                          ARENA_ZEROED(&of->memory, int64_t, count),
                          ARENA_ARRAY(&of->memory, double, of->classes)};
    uint64_t *cards = shuffle(of, fraction == 0 ? RANDOM_FOLDS : RANDOM_HOLD_OUT);
    if (of->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < of->units; i++) {
        const uint32_t q = (uint32_t)cards[i];
        cards[i] = (uint64_t)(1 - ilogb(self.brought[weigh_query(&self, q)])) << 32 | q;
    }
    sort_by_high_half(cards, cards + of->units, of->units);
    for (int64_t i = 0; i < of->units; i++) {
        const int64_t q = (uint32_t)cards[i];
        const int32_t part = choose_part(&self, q, i + 1 == of->units);
        assign(of, q, part, parts);
        self.rows[part] += unit_rows(of, q);
        for (int64_t row = unit_start(of->data, q); row < unit_start(of->data, q + 1); row++) {
            const int32_t k = of->class_of[row];
            if (k != NO_CLASS)
                self.loads[(int64_t)part * of->classes + k] += 1 / (double)of->sizes[k];
        }
    }
    return GBT_OK;
}

/* Into `count` equal parts, or with a `fraction` into two. */
static gbt_status divide(strata *self, int32_t count, double fraction, uint16_t *parts) {
    const char *units = self->data->queries ? "queries" : "rows";
    if (self->units < count)
        return fraction > 0 ? FAIL(GBT_ERROR_DATA, "valid_fraction needs at least two %s", units)
                            : FAIL(GBT_ERROR_DATA,
                                   "nfold=%d needs as many %s, and the data has %lld; lower it",
                                   count, units, (long long)self->units);
    for (int64_t row = 0; row < self->data->rows; row++)
        parts[row] = NO_FOLD;
    if (self->data->queries && self->classes > 1)
        return pack_queries(self, count, fraction, parts);
    if (fraction == 0)
        return deal_in_turn(self, count, parts);
    const int64_t held = llround(fraction * (double)self->units);
    return sample_classes(self, max_i64(1, min_i64(self->units - 1, held)), parts);
}

static gbt_status divide_table(const table *data, const objective *task, const params *settings,
                               int32_t count, double fraction, uint16_t *parts) {
    strata self;
    gbt_status status = stratify(&self, data, task, settings);
    if (status == GBT_OK)
        status = divide(&self, count, fraction, parts);
    arena_free(&self.memory);
    return status;
}

gbt_status folds_deal(const table *data, const params *settings, uint16_t *folds) {
    return divide_table(data, params_objective(settings), settings, settings->nfold, 0, folds);
}

gbt_status folds_hold_out(const table *data, const objective *task, const params *settings,
                          uint16_t *folds) {
    return divide_table(data, task, settings, 2, settings->valid_fraction, folds);
}

gbt_status fold_select(const table *data, const uint16_t *folds, int32_t fold, table *kept,
                       table *held) {
    enum { DROPPED, KEPT, HELD };
    uint8_t *marks = ALLOCATE(uint8_t, data->rows);
    if (!marks)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < data->rows; row++)
        marks[row] = !(row_weight(data->weights, row) > 0) ? DROPPED
                     : folds && folds[row] == fold         ? HELD
                                                           : KEPT;
    gbt_status status = table_select(data, marks, KEPT, kept);
    if (status == GBT_OK && folds)
        status = table_select(data, marks, HELD, held);
    memory_free(marks);
    return status;
}
