/* The result of a call that can fail. The numbers stay the same in later releases. */
#ifndef GBT_STATUS_H
#define GBT_STATUS_H

typedef enum gbt_status {
    GBT_OK = 0,
    GBT_ERROR_ARGUMENT = 1,   /* a wrong call: unknown key, bad value, null handle */
    GBT_ERROR_DATA = 2,       /* the rows or labels can't be used as they are */
    GBT_ERROR_IO = 3,         /* a file can't be read or written */
    GBT_ERROR_MODEL = 4,      /* a model is damaged or of an unsupported kind */
    GBT_ERROR_MEMORY = 5,     /* host or device memory ran out */
    GBT_ERROR_DEVICE = 6,     /* a GPU, its driver or NCCL is missing or failed */
    GBT_ERROR_COLLECTIVE = 7, /* another worker or rank failed, or didn't answer in time */
} gbt_status;

#endif
