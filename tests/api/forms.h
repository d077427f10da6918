/* The same seeded rows in every layout that the library takes, on the host or a simulated GPU. */
#ifndef GBT_TESTS_FORMS_H
#define GBT_TESTS_FORMS_H

#include "support/fit.h"

enum { COLUMNS = 24, CATEGORICAL_COLUMN = 2, DENSE_FORMS = 7, FORMS = DENSE_FORMS + 6 };

/* Memory that lasts until forms_free, with a copy of `from`. */
typedef void *placer(const void *from, size_t bytes);
placer on_host;

/* Form 0 is [rows][COLUMNS] floats. A third of the cells are missing, and some are infinite. */
gbt_arrays form_of(int form, int64_t rows, placer *place);
void forms_free(void);

/* Gives the gbt_arrays at `context` as the only batch, and spoils them. */
gbt_next_batch give_once;

/* The file of a small model, for free(). Frees `data`. */
char *train_on(gbt_dataset *data, const char *keys);

#endif
