/* What the two ways of planning a CSV file's columns share. */
#ifndef GBT_IO_CSV_PLAN_H
#define GBT_IO_CSV_PLAN_H

#include "io/csv/csv.h"

/* Finds the columns that `given`, the value of a role's parameter, names or numbers. In a later
 * file the role is left without any if one of them is absent. */
gbt_status csv_find_role(csv *self, column_role role, const char *given);

/* Marks the roles' columns in `taken`. In a later file a role that finds one of its own marked is
 * left without any, and the label, which has a default, chooses last. */
gbt_status csv_claim_roles(csv *self, bool *taken);

static inline bool csv_has_bounds(const csv *self) {
    return self->roles[ROLE_LOWER_BOUND].count > 0 && self->roles[ROLE_UPPER_BOUND].count > 0;
}

static inline bool csv_has_labels(const csv *self) {
    return self->roles[ROLE_LABEL].count > 0 || csv_has_bounds(self);
}

/* Plans from the parameters alone: the columns that have no role and aren't ignored become the
 * fields, in order. Only if `labelled` is there a label. */
gbt_status csv_plan_by_keys(csv *self, bool labelled);

/* Refuses the first column as the label if no key chose it and the header speaks against it. */
gbt_status csv_check_default_label(csv *self);

#endif
