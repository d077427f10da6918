/* The bitmask predictor's vector loops. The including file defines the vectors `bytes` and
 * `floats`; `lane_bits`, an integer with a bit for each of its bytes; and the operations on them.
 * Of those, load_fours takes four floats from each of the places `step` apart, and node_inputs is
 * node_input. */
#include "predict/bitmask/bitmask.h"

enum { TILE = sizeof(floats) / sizeof(float) };
enum { LANES = sizeof(bytes), VECTORS = BITMASK_ROWS / LANES, PARTS = sizeof(row_mask) / LANES };

/* Two views of a row_mask. */
typedef bytes mask_parts[PARTS];
typedef lane_bits __attribute__((may_alias)) mask_word;

/* Each 16 bytes of the vectors turn four values of their own four rows. */
static void turn(const float *values, int64_t width, float *columns) {
    enum { AHEAD = 48 }; /* floats; the rows are too many for the processor to follow */
    for (int64_t row = 0; row < RUN_ROWS; row += TILE) {
        for (int64_t i = 0; i < TILE; i++)
            __builtin_prefetch(values + (row + i) * width + AHEAD);
        for (int64_t c = 0; c < TILE; c += 4) {
            const float *from = values + row * width + c;
            const floats a = load_fours(from, 4 * width), b = load_fours(from + width, 4 * width);
            const floats d = load_fours(from + 2 * width, 4 * width);
            const floats e = load_fours(from + 3 * width, 4 * width);
            const floats low[] = {unpack_low(a, d), unpack_low(b, e)};
            const floats high[] = {unpack_high(a, d), unpack_high(b, e)};
            *(floats *)(columns + c * RUN_STRIDE + row) = unpack_low(low[0], low[1]);
            *(floats *)(columns + (c + 1) * RUN_STRIDE + row) = unpack_high(low[0], low[1]);
            *(floats *)(columns + (c + 2) * RUN_STRIDE + row) = unpack_low(high[0], high[1]);
            *(floats *)(columns + (c + 3) * RUN_STRIDE + row) = unpack_high(high[0], high[1]);
        }
    }
}

static void compare(const bitmask_column *column, const float *values, int32_t first,
                    row_mask *masks) {
    floats inputs[RUN_ROWS / TILE];
    const floats missing = all_floats(node_input(NAN, column->missing_right));
    for (int64_t v = 0; v < RUN_ROWS / TILE; v++)
        inputs[v] = node_inputs(values + v * TILE, missing);
    const float *thresholds = column->thresholds;
    uint8_t *bits = masks[column->place].bits + first / 8;
    for (int32_t left = column->count; left > 0; left--, bits += sizeof *masks) {
        const floats threshold = all_floats(*thresholds++);
        for (int64_t v = 0; v < RUN_ROWS / TILE; v++) {
            const unsigned reached = floats_reach(inputs[v], threshold);
            memcpy(bits + v * TILE / 8, &reached, TILE / 8);
        }
    }
}

PORTABLE const bytes *run_at(const uint8_t *runs, int32_t run) {
    return (const bytes *)(runs + (int64_t)run * BITMASK_STRIDE);
}

static void make_masks(const bitmask_plan *plan, const uint8_t *runs, row_mask *masks) {
    note_path(PATH_BITMASK);
    for (int32_t t = 0, count = plan->test_count; t < count; t++) {
        const int32_t mask = plan->tests[t].mask;
        const bytes *run = run_at(runs, plan->tests[t].run);
        const bytes kept = all_of(plan->tests[t].kept), least = all_of(plan->tests[t].least);
        for (int v = 0; v < VECTORS; v++)
            ((mask_word *)&masks[mask])[v] = reaches(run[v] & kept, least);
    }
}

PORTABLE void shuffle_set(const category_set *set, const uint8_t *runs, mask_word *mask) {
    const bytes *codes = run_at(runs, set->run), *bits = run_at(runs, set->run + 1);
    const bytes low = in_each_lane(set->halves[0]), high = in_each_lane(set->halves[1]);
    for (int v = 0; v < VECTORS; v++)
        mask[v] = has_bit(shuffle(low, codes[v]) | shuffle(high, codes[v] ^ all_of(128)), bits[v]);
}

PORTABLE void join_members(const category_set *set, const row_mask *masks, bytes *mask) {
    mask_parts all = {0};
    for (int32_t i = 0; i < set->member_count; i++)
        for (int p = 0; p < PARTS; p++)
            all[p] |= ((const bytes *)&masks[set->members[i]])[p];
    memcpy(mask, all, sizeof all);
}

/* From masks of which each row is in one, makes three of the low bits of that one's number. Each
 * eight of them become one, for the next three bits. */
PORTABLE void encode_three_bits(mask_parts *at, int32_t count, mask_parts *planes) {
    for (int p = 0; p < PARTS; p++) {
        bytes ones = all_of(0), twos = ones, fours = ones;
#pragma GCC unroll 7
        for (int i = 0; i < 7; i++)
            at[count + i][p] = ones;
        for (int32_t i = 0; i < count; i += 8) {
            const bytes second = at[i + 2][p] | at[i + 3][p], last = at[i + 6][p] | at[i + 7][p];
            const bytes upper = at[i + 4][p] | at[i + 5][p] | last;
            ones |= at[i + 1][p] | at[i + 3][p] | at[i + 5][p] | at[i + 7][p];
            twos |= second | last;
            fours |= upper;
            at[i / 8][p] = at[i][p] | at[i + 1][p] | second | upper;
        }
        planes[0][p] = ones, planes[1][p] = twos, planes[2][p] = fours;
    }
}

PORTABLE void spread_planes(mask_parts *planes, int bits, int32_t count, uint8_t *exits) {
    for (int v = 0; v * LANES < count; v++) {
        bytes sum = all_of(0);
#pragma GCC unroll 8
        for (int bit = 0; bit < bits; bit++)
            sum = add_where(sum, ((const mask_word *)planes[bit])[v], all_of((uint8_t)(1 << bit)));
        ((bytes *)exits)[v] = sum;
    }
}

static void find_exits(const bitmask_block *block, const bitmask_tree *masked, int32_t count,
                       uint8_t *exits) {
    row_mask *masks = block->masks, *set_masks = masks + block->plan->first_set_mask;
    for (int32_t s = 0; s < masked->set_count; s++)
        if (masked->sets[s].members)
            join_members(&masked->sets[s], masks, (bytes *)&set_masks[s]);
        else
            shuffle_set(&masked->sets[s], block->runs, (mask_word *)&set_masks[s]);
    const int32_t exit_count = masked->exit_count;
    alignas(64) mask_parts at[MOST_EXITS + 7], planes[9];
    memset(at[0], 0xFF, sizeof at[0]);
    const bitmask_split *next = masked->splits;
    for (mask_parts *added = at + 1; added < at + exit_count; added++, next++) {
        const bytes *high = (const bytes *)&masks[next->high];
        const bytes *low = (const bytes *)&masks[next->low];
        bytes *from = at[next->exit];
        for (int p = 0; p < PARTS; p++) {
            const bytes here = from[p], right = here & (high[PARTS + p] | (high[p] & low[p]));
            from[p] = here ^ right;
            (*added)[p] = right;
        }
    }
    encode_three_bits(at, exit_count, planes);
    encode_three_bits(at, (exit_count + 7) / 8, planes + 3);
    if (exit_count <= 64) {
        spread_planes(planes, 6, count, exits);
        return;
    }
    encode_three_bits(at, (exit_count + 63) / 64, planes + 6);
    spread_planes(planes, 8, count, exits);
}

/* The commonest objectives get loops that vectorise. */
static void write_rows(const scored_rows *rows, output_kind output, float *restrict result) {
    const int32_t count = (int32_t)rows->count, outputs = rows->outputs;
    const float *margins = rows->margins;
    if (output == OUTPUT_VALUE && link_of(rows->objective) == LINK_LOGIT && outputs == 1) {
        for (int32_t i = 0; i < count; i++)
            result[i] = prediction(LINK_LOGIT, margins[i], (softmax){0, 0});
    } else if (output == OUTPUT_VALUE && link_of(rows->objective) == LINK_SOFTMAX) {
        softmax found[BITMASK_ROWS];
        find_softmaxes(rows, 0, count, found);
        for (int64_t k = 0; k < outputs; k++)
            for (int64_t i = 0; i < count; i++)
                result[i * outputs + k] =
                    prediction(LINK_SOFTMAX, margins[k * count + i], found[i]);
    } else {
        for (int32_t i = 0; i < count; i++)
            write_row(rows, i, output, result);
    }
}
