/* For the tests that also run on hardware. */
#ifndef GBT_TESTS_HAS_GPU_H
#define GBT_TESTS_HAS_GPU_H

/* Ends the program as skipped unless there is a GPU. */
void skip_without_gpu(void);

#endif
