/* What the public handles hold, and what all entry points share. */
#ifndef GBT_API_HANDLES_H
#define GBT_API_HANDLES_H

#include "base/float_mode.h"
#include "data/table.h"
#include "gbt/gbt.h"
#include "io/source/meter.h"
#include "model/model.h"
#include "params/params.h"

struct gbt_params {
    params values;
    int32_t shared_threads; /* the nthread that attaching a communicator chose, or 0 */
    listener progress;
};

struct gbt_dataset {
    table table;
    string_list notes;
    /* The rules by which a file's labels were read, which its validation files follow. */
    const objective *objective; /* NULL for arrays, and for a file read without labels */
    int32_t classes;
    /* The arrays that it was made of, for another schema to derive its features from; or NULL. */
    struct caller_matrix *given;
    bool of_doubles; /* they were doubles, even if they aren't kept */
    arena memory;
};

/* A dataset's table, with features as some schema derives them. It borrows from the dataset. */
typedef struct table_view {
    table table;
    schema like; /* these three are its own, and may be empty */
    row_source *source;
    arena memory;
} table_view;

/* The caller frees `view`, even after a failure, and doesn't move it. */
gbt_status dataset_view(const gbt_dataset *self, const schema *like, table_view *view);
/* Likewise, with the knots of `earlier`, which may be NULL, and those that all workers' arrays need
 * besides. Collective. */
gbt_status dataset_view_to_train(const gbt_dataset *self, const model *earlier,
                                 communicator *cluster, table_view *view);
void table_view_free(table_view *self);

struct gbt_model {
    model model;
    _Atomic(struct model_layout *) layout;       /* made by the first prediction */
    _Atomic(struct dictionary *) category_codes; /* [features]; made by the first look-up */
};

/* The handle's values, or the defaults for NULL. */
const params *settings_of(const gbt_params *handle);

void category_codes_free(struct dictionary *codes, int32_t features);

/* Each gives `made` to the caller if `status` is success, and frees it otherwise. */
gbt_status deliver_model(gbt_status status, model *made, gbt_model **result);
gbt_status deliver_dataset(gbt_status status, gbt_dataset *made, gbt_dataset **result);

#define REQUIRE(condition, complaint)                                                              \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(GBT_ERROR_ARGUMENT, "%s: %s", __func__, complaint);                        \
    } while (0)

#define NOT_NULL(pointer) REQUIRE(pointer, #pointer " is NULL")

/* Checks the place for a new handle, and clears it so that every failure leaves NULL there. */
#define CLEAR_RESULT(place)                                                                        \
    do {                                                                                           \
        NOT_NULL(place);                                                                           \
        *(place) = NULL;                                                                           \
    } while (0)

/* The status of `call`, made in IEEE's default float mode. */
#define IN_DEFAULT_MODE(call)                                                                      \
    __extension__({                                                                                \
        float_mode callers_mode = float_mode_enter();                                              \
        gbt_status outcome = (call);                                                               \
        float_mode_leave(callers_mode);                                                            \
        outcome;                                                                                   \
    })

#endif
