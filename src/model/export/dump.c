/* Prints trees as text, JSON or dot. The odd spaces and numbers' forms are XGBoost's. */
#include <float.h>
#include <math.h>

#include "base/number.h"
#include "data/knots.h"
#include "model/export/export.h"

/* Deeper nodes are indented no further, or a dump would grow with the square of the depth. */
enum { MAX_INDENT = 256 };

typedef enum dump_format { DUMP_TEXT, DUMP_JSON, DUMP_DOT } dump_format;

typedef struct dumper {
    byte_buffer *out;
    dump_format format;
    bool stats;
    feature_map map;
    const string_list *names;  /* the map's, the model's or none */
    const feature_kind *kinds; /* NULL if categories are shown by code only */
    const schema *columns;
    const tree *tree;
} dumper;

static int32_t node_id(const dumper *self, int32_t node) {
    return self->tree->nodes[node].file_id ? self->tree->nodes[node].file_id : node;
}

static mapped_type type_of(const dumper *self, const tree_node *node) {
    if (node->feature < self->map.names.count)
        return self->map.features[node->feature].type;
    return node->categorical ? MAPPED_CATEGORY : MAPPED_QUANTITY;
}

static void indent(const dumper *self, int32_t depth) {
    for (int32_t i = 0; i < min_i32(depth, MAX_INDENT); i++)
        buffer_add(self->out, self->format == DUMP_JSON ? "  " : "\t");
}

/* No name may break a line, or end the quotes that it stands in. Graphviz decodes entities. */
static void add_escaped(const dumper *self, const char *name, bool quoted) {
    const bool dot = self->format == DUMP_DOT, json = self->format == DUMP_JSON;
    const char *last_semicolon = strrchr(name, ';'), *end = strchr(name, '\0');
    for (const char *at = name; *at; at++) {
        unsigned point;
        const int control = control_length(at, end, &point);
        at += max_i32(control - 1, 0);
        if (*at == '\n')
            buffer_add(self->out, "\\n");
        else if (control)
            buffer_format(self->out, json || control > 1 ? "%s\\u%04x" : "%s\\x%02x",
                          dot ? "\\" : "", point);
        else if ((*at == '"' || *at == '\\') && (quoted || dot))
            buffer_append(self->out, (char[]){'\\', *at}, 2);
        else if (*at == '&' && dot && last_semicolon && at < last_semicolon)
            buffer_add(self->out, "&amp;");
        else
            buffer_append(self->out, at, 1);
    }
}

static void add_name(const dumper *self, const char *name, bool quoted) {
    quoted |= self->format == DUMP_JSON;
    const char *quote = !quoted ? "" : self->format == DUMP_DOT ? "\\\"" : "\"";
    buffer_add(self->out, quote);
    add_escaped(self, name, quoted);
    buffer_add(self->out, quote);
}

static void add_feature(const dumper *self, const tree_node *node) {
    if (node->feature < self->names->count && *self->names->items[node->feature])
        add_name(self, self->names->items[node->feature], false);
    else if (self->format == DUMP_JSON)
        buffer_format(self->out, "\"%d\"", node->feature);
    else
        buffer_format(self->out, self->format == DUMP_TEXT && node->categorical ? "%d" : "f%d",
                      node->feature);
}

static int64_t named_categories(const dumper *self, const tree_node *node) {
    return self->kinds && node->categorical ? self->kinds[node->feature].categories.count : 0;
}

static void add_categories(const dumper *self, const tree_node *node, bool by_name) {
    bool json = self->format == DUMP_JSON;
    buffer_add(self->out, json ? "[" : ":{");
    for (int32_t i = 0; i < node->category_count; i++) {
        int32_t code = self->tree->categories[node->first_category + i];
        buffer_add(self->out, i == 0 ? "" : json ? ", " : ",");
        if (by_name && code < named_categories(self, node))
            add_name(self, self->kinds[node->feature].categories.items[code], true);
        else
            buffer_format(self->out, "%d", code);
    }
    buffer_add(self->out, json ? "]" : "}");
}

/* JSON has no words for what isn't finite. */
static void add_number(const dumper *self, const char *before, float value) {
    if (self->format == DUMP_JSON && !isfinite(value))
        value = isnan(value) ? 0 : copysignf(FLT_MAX, value);
    buffer_format(self->out, "%s%.9g", before, value);
}

static void add_precise(const dumper *self, const tree_node *node) {
    char text[NUMBER_TEXT_SIZE];
    (void)format_double(knots_threshold(feature_kind_of(self->columns, node->feature), node->value),
                        text);
    buffer_add(self->out, text);
}

static void add_condition(const dumper *self, const tree_node *node) {
    mapped_type type = type_of(self, node);
    bool json = self->format == DUMP_JSON;
    if (type == MAPPED_INDICATOR)
        return;
    buffer_add(self->out, json ? ", \"split_condition\": " : node->categorical ? "" : "<");
    if (node->categorical)
        add_categories(self, node, !json);
    else if (derivation_of(self->columns, node->feature) == DERIVED_PRECISE &&
             isfinite(node->value))
        add_precise(self, node);
    else if (type != MAPPED_INTEGER || self->format == DUMP_DOT || node->value > FLT_MAX)
        add_number(self, "", node->value);
    else
        buffer_format(self->out, "%.0f", node->value > -FLT_MAX ? ceilf(node->value) + 0 : -0x1p31);
    if (json && named_categories(self, node) > 0) {
        buffer_add(self->out, ", \"categories\": ");
        add_categories(self, node, true);
    }
}

/* An indicator's "yes" is where present values go, and a list's is on the right. */
static void add_branches(const dumper *self, const tree_node *node) {
    bool json = self->format == DUMP_JSON, indicator = type_of(self, node) == MAPPED_INDICATOR;
    bool yes_right = indicator ? node->missing_left : node->categorical;
    buffer_format(self->out, json ? ", \"yes\": %d, \"no\": %d" : "] yes=%d,no=%d",
                  node_id(self, node->left + yes_right), node_id(self, node->left + !yes_right));
    if (!indicator)
        buffer_format(self->out, json ? ", \"missing\": %d" : ",missing=%d",
                      node_id(self, node->left + !node->missing_left));
}

static void add_split(const dumper *self, const tree_node *node) {
    add_feature(self, node);
    add_condition(self, node);
    if (self->format != DUMP_DOT)
        add_branches(self, node);
}

static void add_stats(const dumper *self, const tree_node *node) {
    bool json = self->format == DUMP_JSON;
    if (self->stats && node->left)
        add_number(self, json ? ", \"gain\": " : ",gain=", node->gain);
    if (self->stats)
        add_number(self, json ? ", \"cover\": " : ",cover=", node->cover);
}

static void add_text_node(const dumper *self, const tree_node *node, int32_t id, int32_t depth) {
    bool indicator = node->left && type_of(self, node) == MAPPED_INDICATOR;
    indent(self, indicator ? 0 : depth); /* as in XGBoost 1.7 */
    buffer_format(self->out, node->left ? "%d:[" : "%d:", id);
    if (node->left)
        add_split(self, node);
    else
        add_number(self, "leaf=", node->value);
    add_stats(self, node);
    buffer_add(self->out, "\n");
}

static void add_json_node(const dumper *self, const tree_node *node, int32_t id, int32_t depth) {
    indent(self, depth + 1);
    buffer_format(self->out, "{ \"nodeid\": %d, ", id);
    if (node->left) {
        buffer_format(self->out, "\"depth\": %d, \"split\": ", depth);
        add_split(self, node);
    } else {
        add_number(self, "\"leaf\": ", node->value);
    }
    buffer_add(self->out, " ");
    add_stats(self, node);
    buffer_add(self->out, node->left ? ", \"children\": [\n" : self->stats ? " }" : "}");
}

static void add_dot_node(const dumper *self, const tree_node *node, int32_t id) {
    buffer_format(self->out, "\n    %d [ label=\"", id);
    if (node->left)
        add_split(self, node);
    else
        add_number(self, "leaf=", node->value);
    buffer_add(self->out, "\" ]\n");
    for (int right = 0; node->left && right < 2; right++) {
        bool missing = right != node->missing_left;
        buffer_format(self->out, "    %d -> %d [label=\"%s%s\" color=\"%s\"]\n", id,
                      node_id(self, node->left + right), right == node->categorical ? "yes" : "no",
                      missing ? ", missing" : "", missing ? "#0000FF" : "#FF0000");
    }
}

/* Walks depth first. `path` has room for the ancestors of any node. */
static void add_nodes(const dumper *self, int32_t *path) {
    const tree_node *nodes = self->tree->nodes;
    bool json = self->format == DUMP_JSON;
    for (int32_t at = 0, depth = 0; self->out->status == GBT_OK; buffer_drain(self->out)) {
        if (self->format == DUMP_DOT)
            add_dot_node(self, &nodes[at], node_id(self, at));
        else
            (json ? add_json_node : add_text_node)(self, &nodes[at], node_id(self, at), depth);
        if (nodes[at].left) {
            path[depth++] = at;
            at = nodes[at].left;
            continue;
        }
        for (; depth > 0 && at != nodes[path[depth - 1]].left; at = path[--depth]) {
            if (!json)
                continue;
            buffer_add(self->out, "\n");
            indent(self, depth);
            buffer_add(self->out, "]}");
            buffer_drain(self->out);
        }
        if (depth == 0)
            return;
        buffer_add(self->out, json ? ", \n" : "");
        at++;
    }
}

static void write_dump(byte_buffer *out, const model *source, const void *settings) {
    dumper self = *(const dumper *)settings;
    bool json = self.format == DUMP_JSON, dot = self.format == DUMP_DOT;
    self.out = out;
    buffer_add(out, json ? "[\n" : "");
    for (int64_t t = 0; t < source->tree_count; t++) {
        self.tree = &source->trees[t];
        if (json)
            buffer_add(out, t > 0 ? ",\n" : "");
        else
            buffer_format(out, "booster[%lld]:\n", (long long)t);
        buffer_add(out, dot ? "digraph {\n    graph [ rankdir=TB ]\n" : "");
        int32_t *path = ALLOCATE(int32_t, self.tree->node_count);
        if (path)
            add_nodes(&self, path);
        else
            buffer_fail(out, OUT_OF_MEMORY());
        memory_free(path);
        buffer_add(out, dot ? "}" : "");
    }
    buffer_add(out, json ? "\n]\n" : "");
}

gbt_status model_dump(const model *self, const gbt_dump *options, destination to) {
    static const char *const formats[] = {
        [DUMP_TEXT] = "text", [DUMP_JSON] = "json", [DUMP_DOT] = "dot"};
    dumper settings = {.stats = options->stats, .columns = &self->schema};
    while (options->format && strcmp(options->format, formats[settings.format]) != 0)
        if (++settings.format == COUNT_OF(formats))
            return FAIL(GBT_ERROR_ARGUMENT, "dump_format is '%.80s'; use text, json or dot",
                        options->format);
    bool own_names = !options->fmap && !options->numbered;
    settings.names = own_names ? &self->schema.names : &settings.map.names;
    settings.kinds = own_names ? self->schema.kinds : NULL;
    gbt_status status =
        options->fmap ? feature_map_read(options->fmap, self, &settings.map) : GBT_OK;
    if (status == GBT_OK)
        status = save_written(to, write_dump, self, &settings);
    feature_map_free(&settings.map);
    return status;
}
