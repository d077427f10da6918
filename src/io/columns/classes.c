/* Decides what the distinct labels of a classification task mean. */
#include <stdlib.h>

#include "base/number.h"
#include "io/columns/reading.h"

typedef struct label_class {
    const term *first; /* its first spelling in the file */
    double number;     /* 0 unless the labels are numeric */
    char *folded;
    int64_t position; /* in order of appearance */
} label_class;

typedef struct decision {
    reading *owner;
    dictionary *labels;
    bool binary;
    bool numeric;          /* labels are compared as numbers: 1, +1 and 1.0 are one class */
    dictionary identities; /* of the classes; each one's value is its code */
    label_class *classes;  /* [identities.count], in a training file */
} decision;

void fault_unusable_label(reading *self, span text, int64_t line) {
    input_fault(&self->file, line,
                "the label \"%.*s\" is missing or not finite; fill it in or remove the row",
                SHOWN(text));
}

/* NaN for text, and for numbers so large that different ones might compare equal. */
static double number_of(const decision *self, span text) {
    double value;
    (void)cell_classify(text, self->owner->style, &value);
    return fabs(value) < 0x1p53 ? value : NAN;
}

static bool is_placeholder(const decision *self, span text) {
    double value;
    return cell_classify(text, self->owner->style, &value) == CELL_MARKER || isinf(value);
}

/* Among numbers, NA and inf are faults. Among texts they are classes like any other. */
static bool are_numeric(decision *self) {
    const term *placeholder = NULL;
    for (int64_t i = self->labels->count - 1; i >= 0; i--) {
        const term *label = &self->labels->terms[i];
        if (is_placeholder(self, label->text))
            placeholder = label;
        else if (isnan(number_of(self, label->text)))
            return false;
    }
    if (placeholder)
        fault_unusable_label(self->owner, placeholder->text, placeholder->line);
    return true;
}

/* Finds the class of `text`, or NULL. If `adding`, a new one is added with its position as code. */
static gbt_status find_class(decision *self, span text, bool adding, term **found) {
    char digits[NUMBER_TEXT_SIZE], *identity;
    double number = self->numeric ? number_of(self, text) : NAN;
    if (!isnan(number))
        text = (span){digits, digits + format_double(number + 0.0 /* no minus zero */, digits)};
    TRY(text_normalise(text, TEXT_COMPOSED, &identity));
    gbt_status status = GBT_OK;
    *found = dictionary_find(&self->identities, span_of(identity));
    if (!*found && adding) {
        status = dictionary_add(&self->identities, span_of(identity), 0, 1, found);
        if (status == GBT_OK)
            (*found)->value = (float)(self->identities.count - 1);
    }
    memory_free(identity);
    return status;
}

static void use_as_written(decision *self) {
    const read_request *request = self->owner->request;
    int32_t limit = request->classes > 0 ? request->classes : MAX_CLASSES;
    for (int64_t i = 0; i < self->labels->count; i++) {
        term *label = &self->labels->terms[i];
        double value = number_of(self, label->text);
        label->value = (float)value;
        if (self->binary && !is_probability(value))
            input_fault(&self->owner->file, label->line,
                        "the label \"%.*s\" isn't from 0 to 1, as the training labels were; write "
                        "0 or 1",
                        SHOWN(label->text));
        else if (!self->binary && !is_code(value, limit))
            input_fault(&self->owner->file, label->line,
                        "the label \"%.*s\" isn't a whole number from 0 to %d; mend it%s",
                        SHOWN(label->text), limit - 1,
                        request->like ? "" : ", or leave num_class out to have the classes found");
    }
}

/* Gives each label the code of its class, which is one of `names`. */
static gbt_status assign_codes(decision *self, const string_list *names) {
    input *file = &self->owner->file;
    for (int64_t i = 0; i < self->labels->count; i++) {
        term *label = &self->labels->terms[i], *found;
        TRY(find_class(self, label->text, false, &found));
        if (found)
            label->value = found->value;
        else
            input_fault(file, label->line,
                        "the label \"%.*s\" isn't a class of the training data (%s); mend it or "
                        "remove the row",
                        SHOWN(label->text), list_briefly(names).text);
    }
    return GBT_OK;
}

static gbt_status use_known_classes(decision *self, const string_list *names) {
    self->numeric = true;
    for (int64_t i = 0; i < names->count; i++)
        self->numeric &= !isnan(number_of(self, span_of(names->items[i])));
    for (int64_t i = 0; i < names->count; i++) {
        term *found;
        TRY(find_class(self, span_of(names->items[i]), true, &found));
        found->value = (float)i;
    }
    return assign_codes(self, names);
}

static gbt_status gather_classes(decision *self) {
    self->classes = ALLOCATE_ZEROED(label_class, self->labels->count);
    if (!self->classes)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < self->labels->count; i++) {
        const term *label = &self->labels->terms[i];
        int64_t known = self->identities.count;
        term *found;
        TRY(find_class(self, label->text, true, &found));
        if (self->identities.count == known)
            continue;
        double number = self->numeric ? number_of(self, label->text) : 0;
        self->classes[known] = (label_class){label, isnan(number) ? 0 : number, NULL, known};
        TRY(text_normalise(label->text, TEXT_FOLDED, &self->classes[known].folded));
    }
    return GBT_OK;
}

static const term *first_improbable(const decision *self) {
    for (int64_t i = 0; i < self->labels->count; i++)
        if (!is_probability(number_of(self, self->labels->terms[i].text)))
            return &self->labels->terms[i];
    return NULL;
}

static gbt_status check_class_count(decision *self) {
    input *file = &self->owner->file;
    long long count = self->identities.count;
    int32_t wanted = self->binary ? 2 : self->owner->request->classes;
    if (wanted > 0 && count > wanted) {
        const term *extra = self->classes[wanted].first, *improbable = first_improbable(self);
        if (!self->binary)
            return INPUT_FAIL(file, extra->line,
                              "the label \"%.*s\" makes more classes than num_class=%d; mend it, "
                              "or leave num_class out",
                              SHOWN(extra->text), wanted);
        if (improbable && improbable->line > extra->line)
            extra = improbable; /* up to there they could have been probabilities */
        return INPUT_FAIL(
            file, extra->line,
            "the label \"%.*s\" comes after \"%.*s\" and \"%.*s\", but %s takes two "
            "classes, or numbers from 0 to 1; mend it, choose another label_column, or use "
            "objective=multi:softprob",
            SHOWN(extra->text), SHOWN(self->classes[0].first->text),
            SHOWN(self->classes[1].first->text), self->owner->request->objective->name);
    }
    TRY(input_verdict(file));
    if (count < 2)
        return FAIL(GBT_ERROR_DATA,
                    "%s: every label is \"%.*s\"; add rows of another class, or choose another "
                    "label_column",
                    file->path, SHOWN(self->labels->terms[0].text));
    if (count < wanted)
        return FAIL(GBT_ERROR_DATA,
                    "%s: the labels have %lld classes, but num_class=%d; leave num_class out",
                    file->path, count, wanted);
    return GBT_OK;
}

static int compare_classes(const void *a, const void *b) {
    const label_class *left = a, *right = b;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    int order = strcmp(left->folded, right->folded);
    return order ? order : terms_by_bytes(left->first, right->first);
}

static gbt_status put_positive_last(decision *self, const char *positive) {
    term *found;
    TRY(find_class(self, span_trim(span_of(positive)), false, &found));
    label_class first = self->classes[0], second = self->classes[1];
    if (!found)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s: positive_label=%s isn't one of the labels \"%.*s\" and \"%.*s\"",
                    self->owner->file.path, positive, SHOWN(first.first->text),
                    SHOWN(second.first->text));
    if (found == &self->identities.terms[first.position]) {
        self->classes[0] = second;
        self->classes[1] = first;
    }
    return GBT_OK;
}

static gbt_status find_classes(decision *self) {
    TRY(gather_classes(self));
    TRY(check_class_count(self));
    qsort(self->classes, (size_t)self->identities.count, sizeof(label_class), compare_classes);
    if (self->binary && self->owner->params->positive_label)
        TRY(put_positive_last(self, self->owner->params->positive_label));
    string_list *names = &self->owner->result->schema.classes;
    for (int64_t code = 0; code < self->identities.count; code++) {
        const label_class *member = &self->classes[code];
        term *identity = &self->identities.terms[member->position];
        identity->value = (float)code;
        /* A number keeps its spelling, such as +1, unless that has a decimal comma. */
        span name = member->first->text;
        if (!self->numeric || strchr(name.begin, ','))
            name = identity->text;
        TRY(string_list_add(names, name.begin, span_length(name)));
    }
    return assign_codes(self, names);
}

static bool are_used_as_written(const decision *self) {
    const read_request *request = self->owner->request;
    const char *positive = self->owner->params->positive_label;
    if (request->like)
        return request->like->classes.count == 0;
    if (!self->binary)
        return self->numeric && request->classes > 0;
    return !first_improbable(self) && (!positive || number_of(self, span_of(positive)) == 1);
}

static gbt_status decide(decision *self) {
    self->numeric = are_numeric(self);
    bool as_written = are_used_as_written(self);
    int32_t most = self->binary ? MAX_BINARY_SPELLINGS : MAX_CLASSES;
    if (self->labels->count > most && !(self->binary && as_written)) {
        const term *extra = &self->labels->terms[most], *improbable = first_improbable(self);
        if (!self->binary || !improbable || improbable->line < extra->line)
            input_fault(&self->owner->file, extra->line,
                        "more than %d distinct labels; choose another label_column, or use "
                        "objective=reg:squarederror",
                        most);
    }
    if (as_written) {
        use_as_written(self);
        return GBT_OK;
    }
    const schema *like = self->owner->request->like;
    return like ? use_known_classes(self, &like->classes) : find_classes(self);
}

gbt_status classes_decide(reading *self, dictionary *labels) {
    decision state = {.owner = self,
                      .labels = labels,
                      .binary = self->request->objective->labels == LABELS_BINARY};
    gbt_status status = decide(&state);
    for (int64_t i = 0; state.classes && i < state.identities.count; i++)
        memory_free(state.classes[i].folded);
    memory_free(state.classes);
    dictionary_free(&state.identities);
    return status;
}
