/* Writes a model as one C file: a table of words, and the code that walks it. The table is made of
 * string literals, which compilers read many times faster than numbers or branches. */
#include "model/export/export.h"

#include "data/missing.h"

enum {
    NODE_WORDS = 3,
    ROW_WORDS = 512,
    LINE_WORDS = 8,
    LONGEST_LITERAL = 4095, /* that C promises */
    LINE_CHARACTERS = 64
};

static const char interface[] =
    "/* A gradient-boosted model, exported by gbt. C99; link with -lm. Every function is\n"
    " * thread-safe. Include this file with MODEL_DECLARATIONS defined to get only its\n"
    " * declarations. To link several models, compile each with -D'MODEL(name)=other_##name'. */\n"
    "#ifndef MODEL\n"
    "#define MODEL(name) model_##name\n"
    "#endif\n\n"
    "extern const int MODEL(feature_count), MODEL(margin_count), MODEL(value_count);\n\n"
    "/* `row` has feature_count values: NAN where missing, and codes for categories.\n"
    " * `base_margins` is NULL, or margin_count values that replace the model's intercept. */\n"
    "void MODEL(predict)(const float *row, const float *base_margins, float *values);\n"
    "void MODEL(predict_margins)(const float *row, const float *base_margins, float *margins);\n\n"
    "/* Each gives UTF-8, or NULL if the model has no such name. */\n"
    "const char *MODEL(feature_name)(int feature);\n"
    "const char *MODEL(class_name)(int code);\n"
    "const char *MODEL(category_name)(int feature, int code);\n\n"
    "/* The value for `row`: NAN if the model doesn't know the category. */\n"
    "float MODEL(category_code)(int feature, const char *name);\n\n";

static const char interface_of_doubles[] =
    "/* The model tells apart numbers that a float would merge. These take them as doubles. */\n"
    "void MODEL(predict64)(const double *row, const float *base_margins, float *values);\n"
    "void MODEL(predict_margins64)(const double *row, const float *base_margins, float *margins);\n"
    "\n";

static const char includes[] = "#ifndef MODEL_DECLARATIONS\n"
                               "#include <float.h>\n"
                               "#include <math.h>\n"
                               "#include <stdint.h>\n"
                               "#include <string.h>\n\n";

static const char walk[] =
    "const int MODEL(feature_count) = FEATURES, MODEL(margin_count) = MARGINS,\n"
    "          MODEL(value_count) = VALUES;\n\n"
    "static inline uint32_t word(uint32_t at) {\n"
    "    const unsigned char *b = table[at / ROW_WORDS] + at % ROW_WORDS * 4;\n"
    "    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;\n"
    "}\n\n"
    "static inline float real(uint32_t at) {\n"
    "    uint32_t bits = word(at);\n"
    "    float value;\n"
    "    memcpy(&value, &bits, sizeof value);\n"
    "    return value;\n"
    "}\n\n"
    "/* A list is its length, then its codes in ascending order. */\n"
    "static int is_listed(uint32_t list, float x) {\n"
    "    uint32_t low = list + 1, count = word(list);\n"
    "    if (x < 0 || x >= 0x1p24f)\n"
    "        return 0;\n"
    "    for (; count > 1; count -= count / 2)\n"
    "        low += word(low + count / 2) <= (uint32_t)x ? count / 2 : 0;\n"
    "    return count > 0 && word(low) == (uint32_t)x;\n"
    "}\n\n"
    "/* A node is three words: 2 * its left child + categorical, or 0 for a leaf; 2 * its\n"
    " * feature + missing goes right; and its threshold, its list or its value. */\n"
    "static float leaf_value(uint32_t node, const float *row) {\n"
    "    for (uint32_t left; (left = word(node)) != 0;) {\n"
    "        uint32_t input = word(node + 1), bits;\n"
    "        float x = row[input / 2];\n"
    "        int right;\n"
    "        memcpy(&bits, &x, sizeof bits);\n"
    "        x = x > FLT_MAX ? FLT_MAX : x < -FLT_MAX ? -FLT_MAX : x;\n"
    "        /* NAN, even under -ffast-math */\n"
    "        if ((bits & 0x7FFFFFFF) > 0x7F800000 || stands_for_missing(input / 2, x))\n"
    "            right = input % 2 != 0;\n"
    "        else\n"
    "            right = left % 2 ? is_listed(word(node + 2), x) : x >= real(node + 2);\n"
    "        node = left / 2 + 3 * (uint32_t)right;\n"
    "    }\n"
    "    return real(node + 2);\n"
    "}\n\n"
    "/* The table starts with the intercepts. A tree starts with the place of the next. */\n"
    "static void add_trees(const float *row, const float *base_margins, float *margins) {\n"
    "    uint32_t tree = FIRST_TREE;\n"
    "    for (int k = 0; k < MARGINS; k++)\n"
    "        margins[k] = base_margins ? base_margins[k] : real((uint32_t)k);\n"
    "    for (int t = 0; t < TREES; t++, tree = word(tree))\n"
    "        margins[t / PARALLEL_TREES % MARGINS] += leaf_value(tree + 1, row);\n"
    "}\n\n";

/* As knots_feature. */
static const char precise[] =
    "/* The cell as a float, moved up by one float for each knot at or below it. */\n"
    "static float precise(double cell, const double *knots, int32_t count) {\n"
    "    float x = cell > FLT_MAX ? FLT_MAX : cell < -FLT_MAX ? -FLT_MAX : (float)cell;\n"
    "    int32_t low = 0, bits;\n"
    "    int64_t order;\n"
    "    memcpy(&bits, &x, sizeof bits);\n"
    "    if ((bits & 0x7FFFFFFF) > 0x7F800000)\n"
    "        return x;\n"
    "    for (; count > 1; count -= count / 2)\n"
    "        low += knots[low + count / 2] <= cell ? count / 2 : 0;\n"
    "    order = (int64_t)(bits < 0 ? -(bits & 0x7FFFFFFF) : bits) + low + (knots[low] <= cell);\n"
    "    bits = order < 0 ? INT32_MIN - (int32_t)order\n"
    "                     : (int32_t)(order < 0x7F7FFFFF ? order : 0x7F7FFFFF);\n"
    "    memcpy(&x, &bits, sizeof x);\n"
    "    return x;\n"
    "}\n\n";

static const char look_ups[] =
    "const char *MODEL(feature_name)(int feature) {\n"
    "    return feature >= 0 && feature < NAMED_FEATURES ? names[feature] : NULL;\n"
    "}\n\n"
    "const char *MODEL(class_name)(int code) {\n"
    "    return code >= 0 && code < CLASSES ? names[NAMED_FEATURES + code] : NULL;\n"
    "}\n\n"
    "/* After the intercepts come the places of each feature's categories among those of all,\n"
    " * and then each feature's codes in the order of their names. */\n"
    "static uint32_t first_category(int feature) {\n"
    "    feature = feature < 0 ? 0 : feature > TYPED_FEATURES ? TYPED_FEATURES : feature;\n"
    "    return word(MARGINS + (uint32_t)feature);\n"
    "}\n\n"
    "static uint32_t category_count(int feature) {\n"
    "    return feature < TYPED_FEATURES ? first_category(feature + 1) - first_category(feature)\n"
    "                                    : 0;\n"
    "}\n\n"
    "const char *MODEL(category_name)(int feature, int code) {\n"
    "    if ((uint32_t)code >= category_count(feature))\n"
    "        return NULL;\n"
    "    return names[NAMED_FEATURES + CLASSES + first_category(feature) + (uint32_t)code];\n"
    "}\n\n"
    "float MODEL(category_code)(int feature, const char *name) {\n"
    "    uint32_t codes = MARGINS + TYPED_FEATURES + 1 + first_category(feature);\n"
    "    for (uint32_t low = 0, high = category_count(feature); name && low < high;) {\n"
    "        uint32_t middle = (low + high) / 2;\n"
    "        int code = (int)word(codes + middle);\n"
    "        const char *known = MODEL(category_name)(feature, code);\n"
    "        int order = known ? strcmp(name, known) : -1;\n"
    "        if (order == 0)\n"
    "            return (float)code;\n"
    "        if (order < 0)\n"
    "            high = middle;\n"
    "        else\n"
    "            low = middle + 1;\n"
    "    }\n"
    "    return NAN;\n"
    "}\n"
    "#endif\n";

/* The statements of `predict`, as in write_outputs. */
static const char *link_code(link_kind link) {
#define MARGINS_IN(array) "    MARGINS_OF(row, base_margins, " array ");\n"
#define EACH_VALUE                                                                                 \
    MARGINS_IN("values") "    for (int k = 0; k < MARGINS; k++)\n        values[k] = "
    switch (link) {
    case LINK_LOGIT:
        return EACH_VALUE "1 / (1 + bounded_exp(-values[k]));\n";
    case LINK_LOG:
        return EACH_VALUE "bounded_exp(values[k]);\n";
    case LINK_SIGN:
        return EACH_VALUE "values[k] > 0 ? 1 : 0;\n";
    case LINK_SOFTMAX:
        return MARGINS_IN("values") "    float top = values[0], sum = 0;\n"
                                    "    for (int k = 1; k < MARGINS; k++)\n"
                                    "        top = values[k] > top ? values[k] : top;\n"
                                    "    for (int k = 0; k < MARGINS; k++)\n"
                                    "        sum += values[k] = bounded_exp(values[k] - top);\n"
                                    "    for (int k = 0; k < MARGINS; k++)\n"
                                    "        values[k] /= sum;\n";
    case LINK_ARGMAX:
        return "    float margins[MARGINS];\n"
               "    int best = 0;\n" MARGINS_IN("margins") //
            "    for (int k = 1; k < MARGINS; k++)\n"
            "        best = margins[k] > margins[best] ? k : best;\n"
            "    values[0] = (float)best;\n";
    case LINK_SORTED:
        return MARGINS_IN("values") //
            "    for (int k = 1; k < MARGINS; k++) {\n"
            "        float value = values[k];\n"
            "        int at = k;\n"
            "        for (; at > 0 && values[at - 1] > value; at--)\n"
            "            values[at] = values[at - 1];\n"
            "        values[at] = value;\n"
            "    }\n";
    case LINK_STACKED:
        return MARGINS_IN("values") //
            "    for (int k = 1; k < MARGINS; k++) {\n"
            "        float softplus = fmaxf(values[k], 0) + log1pf(expf(-fabsf(values[k])));\n"
            "        values[k] = values[k - 1] + (EXPECTILE_GAP + softplus);\n"
            "    }\n";
    case LINK_IDENTITY:
        break;
    }
    return MARGINS_IN("values");
}

static void add_marks(byte_buffer *out, missing_marks marks) {
    buffer_add(out, "        return 0");
    if (!isnan(marks.number))
        buffer_format(out, " || x == %af", marks.number);
    if (!isnan(marks.zero))
        buffer_format(out, " || x == %af", marks.zero);
    buffer_add(out, ";\n");
}

static void add_missing(byte_buffer *out, const model *self) {
    const missing_marks plain = missing_marks_plain(&self->schema);
    feature_index used = {0};
    if (has_missing_rule(&self->schema) &&
        trees_used_features(self->trees, self->tree_count, &used) != GBT_OK)
        buffer_fail(out, OUT_OF_MEMORY());
    buffer_add(out, "static inline int stands_for_missing(uint32_t feature, float x) {\n"
                    "    (void)x;\n"
                    "    switch (feature) {\n");
    for (int32_t i = 0; i < used.count; i++) {
        const missing_marks own = missing_marks_of(&self->schema, used.ids[i]);
        if (float_bits(own.number) == float_bits(plain.number) &&
            float_bits(own.zero) == float_bits(plain.zero))
            continue;
        buffer_format(out, "    case %d:\n", used.ids[i]);
        add_marks(out, own);
        buffer_drain(out);
    }
    buffer_add(out, "    default:\n");
    add_marks(out, plain);
    buffer_add(out, "    }\n}\n\n");
    feature_index_free(&used);
}

/* The statements that make `features` of the cells in `row`. */
static void add_derivations(byte_buffer *out, const schema *columns) {
    buffer_add(out, "    float features[FEATURES];\n");
    for (int32_t f = 0, c = 0; f < columns->features; f = schema_next_input(columns, f), c++)
        switch (derivation_of(columns, f)) {
        case DERIVED_PRECISE:
            buffer_format(out, "    features[%d] = precise(row[%d], knots_%d, %d);\n", f, c, f,
                          columns->kinds[f].knot_count);
            break;
        case DERIVED_NUMBER:
        case DERIVED_CODE:
        case DERIVATIONS:
            buffer_format(out, "    features[%d] = (float)row[%d];\n", f, c);
        }
}

static void add_knots(byte_buffer *out, const schema *columns) {
    buffer_add(out, precise);
    for (int32_t f = 0; f < columns->features; f++) {
        const feature_kind *kind = &columns->kinds[f];
        if (kind->knot_count == 0)
            continue;
        buffer_format(out, "static const double knots_%d[] = {\n", f);
        for (int32_t i = 0; i < kind->knot_count; i++)
            buffer_format(out, "    %a,\n", kind->knots[i]);
        buffer_add(out, "};\n\n");
        buffer_drain(out);
    }
}

/* The two functions that take rows of this type. */
static void add_entries(byte_buffer *out, const model *self, const char *type, const char *suffix) {
    buffer_format(out,
                  "void MODEL(predict_margins%s)(const %s *row, const float *base_margins, float "
                  "*margins) {\n",
                  suffix, type);
    if (self->schema.derives)
        add_derivations(out, &self->schema);
    buffer_format(out,
                  "    add_trees(%s, base_margins, margins);\n}\n\n"
                  "/* %s */\n"
                  "#define MARGINS_OF MODEL(predict_margins%s)\n"
                  "void MODEL(predict%s)(const %s *row, const float *base_margins, float *values) "
                  "{\n%s}\n#undef MARGINS_OF\n\n",
                  self->schema.derives ? "features" : "row", self->objective->name, suffix, suffix,
                  type, link_code(model_predictor(self)->link));
}

static void add_predict(byte_buffer *out, const model *self) {
    if (strstr(link_code(model_predictor(self)->link), "bounded_exp"))
        buffer_add(out, "static float bounded_exp(float x) {\n"
                        "    return expf(x < -87 ? -87 : x > 87 ? 87 : x);\n"
                        "}\n\n");
    if (model_predictor(self)->link == LINK_STACKED)
        buffer_format(out, "#define EXPECTILE_GAP %af\n\n", EXPECTILE_GAP);
    if (self->schema.derives) {
        add_knots(out, &self->schema);
        add_entries(out, self, "double", "64");
    }
    add_entries(out, self, "float", "");
}

typedef struct word_table {
    byte_buffer *out;
    int64_t count;
} word_table;

static void add_word(word_table *self, int64_t word) {
    if (self->count > 0 && self->count % LINE_WORDS == 0) {
        buffer_add(self->out, self->count % ROW_WORDS ? "\"\n\"" : "\",\n\"");
        buffer_drain(self->out);
    }
    self->count++;
    char escapes[16], *end = escapes;
    for (int i = 0; i < 4; i++) {
        int byte = (int)(word >> 8 * i & 0xFF);
        *end++ = '\\';
        for (int shift = byte >= 64 ? 6 : byte >= 8 ? 3 : 0; shift >= 0; shift -= 3)
            *end++ = (char)('0' + (byte >> shift & 7));
    }
    buffer_append(self->out, escapes, (size_t)(end - escapes));
}

static void add_tree(word_table *words, const tree *self) {
    const tree_node *end = self->nodes + self->node_count;
    int64_t root = words->count + 1, list = root + (int64_t)NODE_WORDS * self->node_count;
    int64_t next = list;
    for (const tree_node *node = self->nodes; node < end; node++)
        next += splits_categories(node) ? 1 + node->category_count : 0;
    if (next > INT32_MAX)
        buffer_fail(words->out, FAIL(GBT_ERROR_MODEL, "the model is too large for a C file's table "
                                                      "of 8 GiB; train fewer or smaller trees"));
    add_word(words, next);
    for (const tree_node *node = self->nodes; node < end; node++) {
        bool lists = splits_categories(node);
        add_word(words, node->left ? 2 * (root + (int64_t)NODE_WORDS * node->left) + lists : 0);
        add_word(words, node->left ? 2 * (int64_t)node->feature + !node->missing_left : 0);
        add_word(words, lists ? list : float_bits(node->value));
        list += lists ? 1 + node->category_count : 0;
    }
    for (const tree_node *node = self->nodes; node < end; node++)
        for (int32_t c = -1; splits_categories(node) && c < node->category_count; c++)
            add_word(words,
                     c < 0 ? node->category_count : self->categories[node->first_category + c]);
}

static int32_t typed_features(const schema *columns) {
    return columns->kinds ? columns->features : 0;
}

static void add_category_orders(word_table *words, const schema *columns) {
    int64_t first = 0;
    add_word(words, first);
    for (int32_t f = 0; f < typed_features(columns); f++)
        add_word(words, first += columns->kinds[f].categories.count);
    for (int32_t f = 0; f < typed_features(columns); f++) {
        const string_list *names = &columns->kinds[f].categories;
        int32_t *codes = sorted_codes(names, strcmp);
        if (!codes)
            buffer_fail(words->out, OUT_OF_MEMORY());
        for (int64_t i = 0; codes && i < names->count; i++)
            add_word(words, codes[i]);
        memory_free(codes);
    }
}

static void add_table(byte_buffer *out, const model *self) {
    const schema *columns = &self->schema;
    int64_t trees = model_served_rounds(self) * model_round_trees(self);
    word_table words = {.out = out};
    buffer_format(out,
                  "enum { ROW_WORDS = %d };\n\n/* Little-endian words of 32 bits. */\n"
                  "static const unsigned char table[][4 * ROW_WORDS + 1] = {\n\"",
                  ROW_WORDS);
    float *margins = model_base_margins(self);
    if (!margins)
        buffer_fail(out, OUT_OF_MEMORY());
    for (int32_t k = 0; margins && k < self->outputs; k++)
        add_word(&words, float_bits(margins[k]));
    memory_free(margins);
    add_category_orders(&words, columns);
    long long first_tree = words.count;
    for (int64_t t = 0; t < trees; t++)
        add_tree(&words, &self->trees[t]);
    buffer_format(out,
                  "\"};\n\nenum { FEATURES = %d, MARGINS = %d, VALUES = %d };\n"
                  "enum { TREES = %lld, PARALLEL_TREES = %d, FIRST_TREE = %lld };\n"
                  "enum { NAMED_FEATURES = %lld, TYPED_FEATURES = %d, CLASSES = %lld };\n\n",
                  columns->features, self->outputs,
                  objective_values(self->objective->id, self->outputs), (long long)trees,
                  self->parallel_trees, first_tree, (long long)columns->names.count,
                  typed_features(columns), (long long)columns->classes.count);
}

/* Whatever could end the literal, form a trigraph or depend on the compiler's encoding is escaped.
 * A name that is too long for a literal is an array of characters. */
static void add_name(byte_buffer *out, const char *name) {
    bool literal = strlen(name) < LONGEST_LITERAL;
    buffer_add(out, literal ? "    \"" : "    (const char[]){");
    for (const char *at = name; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (at > name && (at - name) % LINE_CHARACTERS == 0)
            buffer_add(out, literal ? "\"\n    \"" : "\n    ");
        if (!literal)
            buffer_format(out, "'\\%o',", byte);
        else if (byte < ' ' || byte > '~')
            buffer_format(out, "\\%03o", byte);
        else
            buffer_format(out, strchr("\"\\?", byte) ? "\\%c" : "%c", byte);
    }
    buffer_add(out, literal ? "\",\n" : "0},\n");
    buffer_drain(out);
}

static void add_list(byte_buffer *out, const string_list *list) {
    for (int64_t i = 0; i < list->count; i++)
        add_name(out, list->items[i]);
}

void write_source(byte_buffer *out, const model *self, const void *unused) {
    (void)unused;
    const schema *columns = &self->schema;
    buffer_add(out, interface);
    buffer_add(out, columns->derives ? interface_of_doubles : "");
    buffer_add(out, includes);
    add_table(out, self);
    buffer_add(out, "/* Features, classes, then each feature's categories. */\n"
                    "static const char *const names[] = {\n");
    add_list(out, &columns->names);
    add_list(out, &columns->classes);
    for (int32_t f = 0; f < typed_features(columns); f++)
        add_list(out, &columns->kinds[f].categories);
    buffer_add(out, "    NULL};\n\n");
    add_missing(out, self);
    buffer_add(out, walk);
    add_predict(out, self);
    buffer_add(out, look_ups);
}
