/* NumPy's .npy files. Include <gpu/c/gpuvec.h>. */
#ifndef GPUVEC_C_FILES_H
#define GPUVEC_C_FILES_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/sharing.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Paths are UTF-8. Both functions wait. */

/* A new array with the file's elements. `type` and `rank` must be the file's, or GPUVEC_ANY. A null
 * `device` is the default device. */
GPUVEC_API gpuvec_status gpuvec_load_npy(gpuvec_device* device, const char* path, int32_t type,
                                         int32_t rank, gpuvec_array** array);
/* Replaces the file once all of the new one is on disk. */
GPUVEC_API gpuvec_status gpuvec_save_npy(const char* path, const gpuvec_operand* operand);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
