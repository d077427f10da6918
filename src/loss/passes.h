/* Objectives and metrics as passes over rows, places or queries. A backend runs a pass by calling
 * run_items on parts of its range, in any order or at once, and knows nothing else about losses.
 * Each loop is the inner one and has its choices made outside it, so that a CPU vectorises a long
 * part; a GPU gives an item to a thread, or a long one to a lane group of them. */
#ifndef GBT_LOSS_PASSES_H
#define GBT_LOSS_PASSES_H

#include "loss/objectives/ranking.h"
#include "loss/objectives/survival.h"
#include "loss/refit.h"
#include "loss/row_metrics.h"

/* Each kind of pass, and a name for its loop or kernel. */
/* clang-format off */
#define FOR_EACH_PASS(X, Y) \
    /* Over the rank's rows. */ \
    X(Y, PASS_SOFTMAXES, softmaxes_pass) \
    X(Y, PASS_PREDICT, predict_pass) /* fills `values` */ \
    X(Y, PASS_GRADIENTS, gradients_pass) /* stores those of one output */ \
    X(Y, PASS_SET_MARGINS_ASIDE, set_margins_aside_pass) /* these two are for refit.h */ \
    X(Y, PASS_ADD_REFITTED, add_refitted_pass) \
    X(Y, PASS_LIST_SCORES, list_scores_pass) /* fills `entries`, from `first_entry` on */ \
    X(Y, PASS_PLACE_MARGINS, place_margins_pass) /* fills `entries` with weights and margins, in the order of time */ \
    X(Y, PASS_COX_GRADIENTS, cox_gradients_pass) \
    X(Y, PASS_LEADING_PAIRS, leading_pairs_pass) \
    /* Over the entries of all ranks, or runs of them; these fill `running` and `events`. */ \
    X(Y, PASS_WEIGH_SIDES, weigh_sides_pass) \
    X(Y, PASS_HAZARDS, hazards_pass) \
    X(Y, PASS_EVENTS, events_pass) \
    X(Y, PASS_SUM_RUNS, sum_runs_pass) \
    X(Y, PASS_CARRY_RUNS, carry_runs_pass) \
    /* Over the rank's queries. */ \
    X(Y, PASS_LIST_QUERIES, list_queries_pass) \
    X(Y, PASS_RANDOM_PAIRS, random_pairs_pass) \
    X(Y, PASS_FINISH_QUERIES, finish_queries_pass) \
    /* These give a term for each row, or the last for each query, and the backend sums them. */ \
    X(Y, PASS_ROW_TERMS, row_terms_pass) \
    X(Y, PASS_AREA_TERMS, area_terms_pass) \
    X(Y, PASS_COX_TERMS, cox_terms_pass) \
    X(Y, PASS_QUERY_TERMS, query_terms_pass)
/* clang-format on */

#define PASS_KIND(unused, kind, name) kind,
typedef enum pass_kind { FOR_EACH_PASS(PASS_KIND, ) PASS_KINDS } pass_kind;

PORTABLE bool pass_has_terms(pass_kind kind) {
    return kind >= PASS_ROW_TERMS;
}

PORTABLE bool pass_is_over_queries(pass_kind kind) {
    return kind == PASS_QUERY_TERMS || (kind >= PASS_LIST_QUERIES && kind <= PASS_FINISH_QUERIES);
}

/* Whether its items are runs of rows, which a lane group may share. */
PORTABLE bool pass_takes_warps(pass_kind kind) {
    return pass_is_over_queries(kind) || kind == PASS_SUM_RUNS || kind == PASS_CARRY_RUNS;
}

/* What a set has beyond its scored_rows. Arrays that it doesn't need are NULL. */
typedef struct set_order {
    int64_t first_row, total_rows; /* the rank's first among those of all ranks */
    query_index queries;
    const time_place *times;  /* [rows] */
    const double *event_ends; /* [total_rows]: see order_times */
} set_order;

/* Room that the sets take turns in. */
typedef struct loss_scratch {
    float *values;     /* [rows][outputs]: several quantiles or expectiles */
    uint64_t *entries; /* [total_rows], or [rows] for queries */
    uint64_t *spare;   /* likewise: for sorting */
    sum_pair *running; /* [total_rows] */
    sum_pair *events;  /* [total_rows], from the earliest time to the latest */
    float *columns;    /* [RANKED_COLUMNS][rows] */
    refit_room refit;
} loss_scratch;

/* Plain data, which kernels take by value; the pointers are to the backend's memory. */
typedef struct loss_pass {
    pass_kind kind;
    int64_t items;
    scored_rows rows;
    set_order order;
    loss_scratch scratch;
    loss_settings settings;
    /* Each kind uses a few of the rest. */
    int32_t output;
    float positive; /* positive_weight */
    metric asked;
    curve sides;
    corner corner;
    float small_margin;
    bool begins_round; /* the tree is the first of its output */
    double scale;      /* what the queries' weights are multiplied by */
    int64_t first_entry, stride;
    sum_pair *summed; /* `running` or `events` */
    pair_source pairs;
} loss_pass;

/* The most items of one call. */
enum { PASS_ITEMS = ITEMS_AT_ONCE(512) };

/* Calls a function that is always inlined once for each value, to get a copy without the choice. */
#define WITH_CONSTANT(function, value, ...)                                                        \
    case value:                                                                                    \
        function(value, __VA_ARGS__);                                                              \
        break

#define WITH_NOISE(function, pass, ...)                                                            \
    switch ((pass)->settings.aft_loss_distribution) {                                              \
        WITH_CONSTANT(function, AFT_NORMAL, pass, __VA_ARGS__);                                    \
        WITH_CONSTANT(function, AFT_LOGISTIC, pass, __VA_ARGS__);                                  \
        WITH_CONSTANT(function, AFT_EXTREME, pass, __VA_ARGS__);                                   \
    }

PORTABLE void store_pointwise(objective_id id, const loss_pass *pass, int64_t first, int32_t count,
                              gradient *stored) {
    scored_rows rows = pass->rows;
    rows.objective = id;
    INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < count; i++) {
        row_point at = point_in(&rows, first + i, pass->output);
        at.corner = pass->corner;
        at.small_margin = pass->small_margin;
        at.settings = &pass->settings;
        gradient value =
            weighted(pointwise_gradient(id, at), label_weight(at.label, pass->positive));
        stored[i].g = value.g;
        stored[i].h = value.h;
    }
}

PORTABLE void store_aft(aft_distribution kind, const loss_pass *pass, int64_t first, int32_t count,
                        gradient *stored) {
    const scored_rows *rows = &pass->rows;
    INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < count; i++) {
        gradient value =
            aft_gradient(kind, pass->settings.aft_loss_distribution_scale, rows->margins[first + i],
                         row_label(rows, first + i, 0), row_label(rows, first + i, 1));
        stored[i].g = value.g;
        stored[i].h = value.h;
    }
}

/* Weights get loops of their own, as a vector loop would make masked loads from a NULL `weights`,
 * which are very slow. */
PORTABLE void store_gradients(const loss_pass *pass, int64_t first, int32_t count) {
    const scored_rows *rows = &pass->rows;
    gradient *stored = rows->gradients + pass->output * rows->count + first;
#define STORE_CASE(id, ...) WITH_CONSTANT(store_pointwise, id, pass, first, count, stored);
    if (rows->objective == OBJECTIVE_AFT)
        WITH_NOISE(store_aft, pass, first, count, stored)
    else if (link_of(rows->objective) == LINK_STACKED && rows->outputs > 1)
        for (int64_t row = first; row < first + count; row++)
            stored[row - first] = stacked_gradient(rows, row, pass->output,
                                                   pass->scratch.values + row * rows->outputs,
                                                   &pass->settings.expectile_alpha);
    else
        switch (rows->objective) { FOR_EACH_OBJECTIVE(STORE_CASE) }
    for (int32_t i = 0; rows->weights && i < count; i++)
        stored[i] = weighted(stored[i], rows->weights[first + i]);
}

PORTABLE void predict_linked(link_kind link, const float *margins, int32_t count, float *values) {
    const softmax none = {0, 0};
    for (int32_t i = 0; i < count; i++)
        values[i] = prediction(link, margins[i], none);
}

PORTABLE void predict_classes(const loss_pass *pass, int64_t first, int32_t count, float *values) {
    const scored_rows *rows = &pass->rows;
    if (pass->asked.id == METRIC_MERROR)
        for (int32_t i = 0; i < count; i++)
            values[i] = (float)likeliest_class(rows, first + i);
    else
        for (int32_t i = 0; i < count; i++)
            values[i] = prediction(LINK_SOFTMAX, row_margin(rows, first + i, pass->output),
                                   rows->softmaxes[first + i]);
}

/* What `link` makes of the margins of one output. */
PORTABLE void predict_output(link_kind link, const loss_pass *pass, int64_t first, int32_t count,
                             float *values) {
    const scored_rows *rows = &pass->rows;
    const float *margins = rows->margins + pass->output * rows->count + first;
    if (pass->scratch.values) {
        for (int32_t i = 0; i < count; i++)
            values[i] = pass->scratch.values[(first + i) * rows->outputs + pass->output];
        return;
    }
    switch (link) {
    case LINK_SOFTMAX:
    case LINK_ARGMAX:
        predict_classes(pass, first, count, values);
        break;
    case LINK_SORTED: /* these two have just one margin here */
    case LINK_STACKED:
        WITH_CONSTANT(predict_linked, LINK_IDENTITY, margins, count, values);
        WITH_CONSTANT(predict_linked, LINK_LOGIT, margins, count, values);
        WITH_CONSTANT(predict_linked, LINK_LOG, margins, count, values);
        WITH_CONSTANT(predict_linked, LINK_SIGN, margins, count, values);
    }
}

PORTABLE void loss_terms(metric_id id, const loss_pass *pass, int64_t first, int32_t count,
                         const float *values, double *terms) {
    const double parameter = pass->asked.parameter;
    INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < count; i++) {
        float label = row_label(&pass->rows, first + i, pass->output);
        if (id == METRIC_INTERVAL_ACCURACY)
            terms[i] = (values[i] >= label) & (values[i] <= row_label(&pass->rows, first + i, 1));
        else
            terms[i] = prediction_loss(id, parameter, values[i], label);
    }
}

PORTABLE void aft_terms(aft_distribution kind, const loss_pass *pass, int64_t first, int32_t count,
                        double *terms) {
    const scored_rows *rows = &pass->rows;
    INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < count; i++)
        terms[i] =
            aft_loss(kind, pass->settings.aft_loss_distribution_scale, rows->margins[first + i],
                     row_label(rows, first + i, 0), row_label(rows, first + i, 1));
}

/* From the margins, as a probability in a float can't say how wrong a confident row is. */
PORTABLE void log_loss_terms(const loss_pass *pass, int64_t first, int32_t count, double *terms) {
    const scored_rows *rows = &pass->rows;
    if (pass->asked.id == METRIC_MLOGLOSS)
        for (int32_t i = 0; i < count; i++)
            terms[i] = softmax_loss(row_margin(rows, first + i, (int32_t)rows->labels[first + i]),
                                    rows->softmaxes[first + i]);
    else
        for (int32_t i = 0; i < count; i++)
            terms[i] = logistic_loss(row_margin(rows, first + i, pass->output),
                                     row_label(rows, first + i, pass->output));
}

PORTABLE void row_terms(const loss_pass *pass, int64_t first, int32_t count, double *terms) {
    const link_kind link = scored_link(pass->rows.objective, &pass->asked);
    if (pass->asked.id == METRIC_MLOGLOSS ||
        (pass->asked.id == METRIC_LOGLOSS && link == LINK_LOGIT)) {
        log_loss_terms(pass, first, count, terms);
        return;
    }
    float values[PASS_ITEMS];
    predict_output(link, pass, first, count, values);
#define TERMS_CASE(id) WITH_CONSTANT(loss_terms, id, pass, first, count, values, terms);
    if (pass->asked.id == METRIC_AFT)
        WITH_NOISE(aft_terms, pass, first, count, terms)
    else
        switch (pass->asked.id) { FOR_EACH_METRIC(TERMS_CASE) }
}

/* The 0 and 1 that a hinge predicts would tie the rows that its margins put in order. */
PORTABLE void list_scores(const loss_pass *pass, int64_t first, int32_t count) {
    const link_kind link = link_of(pass->rows.objective);
    float values[PASS_ITEMS];
    if (link == LINK_SIGN)
        predict_linked(LINK_IDENTITY, pass->rows.margins + pass->output * pass->rows.count + first,
                       count, values);
    else
        predict_output(link, pass, first, count, values);
    const int64_t entry = pass->first_entry + first;
    uint64_t *entries = pass->scratch.entries + entry;
    for (int32_t i = 0; i < count; i++)
        entries[i] = score_entry(values[i], entry + i);
}

PORTABLE query pass_query(const loss_pass *pass, int64_t q) {
    const query_index *index = &pass->order.queries;
    const int32_t start = index->start[q], count = index->start[q + 1] - start;
    const query own = {start,
                       count,
                       pass->scratch.entries + start,
                       index->by_label + start,
                       index->betters,
                       pass->rows.labels,
                       index->gains,
                       index->discounts};
    return own;
}

PORTABLE ranked_query pass_list(const loss_pass *pass, const query *own) {
    ranked_query list = {own->count, pass->scratch.columns + own->start, pass->rows.count};
    return list;
}

PORTABLE void pair_places(objective_id id, const loss_pass *pass, int64_t first, int32_t count) {
    for (int32_t at = (int32_t)first, end = at + count; at < end;) {
        const query own = pass_query(pass, pass->order.queries.query_of[at]);
        int32_t stop = min_i32(end, own.start + own.count);
        add_leading_pairs(id, &pass->settings, pass_list(pass, &own), at - own.start,
                          stop - own.start);
        at = stop;
    }
}

/* Notes the ranks of the query's rows among the spare entries. */
PORTABLE pairing pass_pairing(lane_group by, const loss_pass *pass, const query *own) {
    for (int32_t rank = by.lane; rank < own->count; rank += by.size)
        pass->scratch.spare[entry_row(own->entries[rank])] = (uint64_t)rank;
    const ranked_query list = pass_list(pass, own);
    const pairing begun = {
        pass->rows.objective, distance_weight(&pass->settings, list), own, list, pass->pairs,
        pass->scratch.spare};
    return begun;
}

/* Random pairs are for a lone thread only. */
PORTABLE void run_query(lane_group by, pass_kind kind, const loss_pass *pass, int64_t q,
                        double *term) {
    const query own = pass_query(pass, q);
    const double weight = row_weight(pass->rows.weights, own.start);
    if (kind == PASS_QUERY_TERMS) {
        *term = weight * query_score(by, &own, &pass->asked, pass->scratch.spare + own.start);
    } else if (kind == PASS_LIST_QUERIES) {
        list_query(by, pass->rows.objective, &pass->settings, &own, pass_list(pass, &own));
    } else if (kind == PASS_RANDOM_PAIRS) {
        const pairing from = pass_pairing(by, pass, &own);
        add_random_pairs(&from, pairs_per_sample(&pass->settings));
    } else {
        finish_query(by, &pass->settings, &own, pass_list(pass, &own), weight * pass->scale,
                     pass->rows.gradients);
    }
}

/* One item of a kind that takes lane groups. The first lane gets its `term`. */
PORTABLE void run_in_lane_group(lane_group by, pass_kind kind, const loss_pass *pass, int64_t at,
                                double *term) {
    if (kind == PASS_SUM_RUNS)
        sum_run(by, pass->summed, pass->order.total_rows, pass->stride, at);
    else if (kind == PASS_CARRY_RUNS)
        carry_into_run(by, pass->summed, pass->order.total_rows, pass->stride, at);
    else
        run_query(by, kind, pass, at, term);
}

/* The kinds that gain nothing from seeing several items. */
PORTABLE void run_item(pass_kind kind, const loss_pass *pass, int64_t at, double *term) {
    const scored_rows *rows = &pass->rows;
    const loss_scratch *room = &pass->scratch;
    const set_order *order = &pass->order;
    const int64_t last = order->total_rows - 1;
    if (kind == PASS_PREDICT) {
        write_outputs(rows, at, pass->settings.unsorted_quantiles, room->values);
    } else if (kind == PASS_SET_MARGINS_ASIDE) {
        room->refit.margins[at] = row_margin(rows, at, pass->output);
        if (pass->begins_round)
            room->refit.errors[at] = room->refit.margins[at] - row_label(rows, at, pass->output);
        rows->margins[pass->output * rows->count + at] = 0;
    } else if (kind == PASS_ADD_REFITTED) {
        float *margin = &rows->margins[pass->output * rows->count + at];
        *margin = room->refit.margins[at] + room->refit.trials[(int32_t)*margin];
    } else if (kind == PASS_WEIGH_SIDES) { /* the labels and weights of all ranks are at hand */
        int64_t row = entry_row(room->entries[at]) - order->first_row;
        room->running[at] = rounded_sides(&pass->sides, row_label(rows, row, pass->output),
                                          row_weight(rows->weights, row));
    } else if (kind == PASS_AREA_TERMS) {
        *term = area_term(pass->asked.id, &pass->sides, room->entries, room->running,
                          (int32_t)order->total_rows, (int32_t)(order->first_row + at));
    } else if (pass_takes_warps(kind)) {
        run_in_lane_group(alone(), kind, pass, at, term);
    } else if (kind == PASS_PLACE_MARGINS) {
        room->entries[order->times[at].own] = (uint64_t)float_bits(row_weight(rows->weights, at))
                                                  << 32 |
                                              float_bits(rows->margins[at]);
    } else if (kind == PASS_HAZARDS) {
        room->running[at].first = float_from_bits((uint32_t)(room->entries[at] >> 32)) *
                                  cox_hazard(float_from_bits((uint32_t)room->entries[at]));
        room->running[at].second = 0;
    } else if (kind == PASS_EVENTS) {
        double inverse = 1 / room->running[at].first, share = order->event_ends[at] * inverse;
        room->events[last - at] = sum_pair_of(share, share * inverse);
    } else if (kind == PASS_COX_GRADIENTS) {
        sum_pair events = room->events[last - order->times[at].last_tied];
        rows->gradients[at] = cox_gradient(rows->margins[at], rows->labels[at],
                                           row_weight(rows->weights, at), events);
    } else { /* PASS_COX_TERMS */
        double risk = room->running[order->times[at].last_tied].first;
        double weight = rows->labels[at] > 0 ? row_weight(rows->weights, at) : 0;
        *term = weight > 0 ? weight * (portable_log(risk) - cox_margin(rows->margins[at])) : 0;
    }
}

/* Runs up to PASS_ITEMS items of a pass of this kind, and writes their `terms` if it has any. */
PORTABLE void run_items(pass_kind kind, const loss_pass *pass, int64_t first, int32_t count,
                        double *terms) {
    if (kind == PASS_SOFTMAXES)
        find_softmaxes(&pass->rows, first, count, pass->rows.softmaxes + first);
    else if (kind == PASS_GRADIENTS)
        store_gradients(pass, first, count);
    else if (kind == PASS_LIST_SCORES)
        list_scores(pass, first, count);
    else if (kind == PASS_ROW_TERMS)
        row_terms(pass, first, count, terms);
    else if (kind == PASS_LEADING_PAIRS && pass->rows.objective == OBJECTIVE_RANK_NDCG)
        pair_places(OBJECTIVE_RANK_NDCG, pass, first, count);
    else if (kind == PASS_LEADING_PAIRS && pass->rows.objective == OBJECTIVE_RANK_MAP)
        pair_places(OBJECTIVE_RANK_MAP, pass, first, count);
    else if (kind == PASS_LEADING_PAIRS)
        pair_places(OBJECTIVE_RANK_PAIRWISE, pass, first, count);
    else
        for (int32_t i = 0; i < count; i++)
            run_item(kind, pass, first + i, &terms[i]);
    if (kind == PASS_ROW_TERMS && pass->rows.weights)
        for (int32_t i = 0; i < count; i++)
            terms[i] *= pass->rows.weights[first + i];
}

#endif
