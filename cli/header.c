/* Names the columns of predictions. */
#include "header.h"

#include <stdlib.h>
#include <string.h>

#include "csv_cell.h"

/* In the order of output's words. */
enum { VALUE, MARGIN, CLASS, LEAF, SHAP, INTERACTIONS };

static void print_feature(FILE *name, const gbt_model_facts *model, int64_t feature) {
    numbered_name spare;
    fputs(feature < model->features ? feature_name(model, feature, &spare) : "bias", name);
}

static void print_output(FILE *name, const gbt_model_facts *model, int64_t output) {
    if (model->class_count == model->outputs)
        fputs(model->class_names[output], name);
    else
        fprintf(name, "output%lld", (long long)output);
}

static void print_name(FILE *name, const gbt_model_facts *model, int64_t kind, int64_t column,
                       int64_t width) {
    static const char *const lone_names[] = {"prediction", "margin", "class"};
    const int64_t side = model->features + 1;
    if (kind == LEAF) {
        fprintf(name, "tree%lld", (long long)column);
    } else if (kind < LEAF && width == 1) {
        fputs(lone_names[kind], name);
    } else if (kind < LEAF) {
        print_output(name, model, column);
    } else {
        if (model->outputs > 1) {
            print_output(name, model, column / (width / model->outputs));
            fputc(':', name);
        }
        if (kind == INTERACTIONS) {
            print_feature(name, model, column / side % side);
            fputc('*', name);
        }
        print_feature(name, model, column % side);
    }
}

static outcome write_name(const job *call, int64_t kind, int64_t column, int64_t width,
                          gbt_output *output) {
    char *text = NULL;
    size_t size;
    FILE *name = open_memstream(&text, &size);
    if (!name)
        return NO_MEMORY();
    print_name(name, &call->report.model, kind, column, width);
    char *cell = fclose(name) == 0 && text ? csv_cell(text) : NULL;
    const outcome result =
        cell ? checked(gbt_output_write(output, cell, (int64_t)strlen(cell))) : NO_MEMORY();
    free(cell);
    free(text);
    return result;
}

outcome write_header(const job *call, int64_t width, gbt_output *output) {
    const int64_t kind = settings_number(&call->settings, "output");
    for (int64_t column = 0; column < width; column++) {
        STEP(write_name(call, kind, column, width, output));
        CALL(gbt_output_write(output, column + 1 < width ? "," : "\n", 1));
    }
    return DONE;
}
