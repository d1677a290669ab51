/* Host structs, as a vector for each of their fields. Include <gpu/c/gpuvec.h>.
 *
 * `offsets` has the place of each of the `count` fields in a struct of `record_bytes`, as offsetof
 * gives it. Their types are those of the vectors.
 */
#ifndef GPUVEC_C_RECORDS_H
#define GPUVEC_C_RECORDS_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/algorithms.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPUVEC_MAX_RECORD_BYTES 4096

/* As gpuvec_write, from `size` structs. Waits. */
GPUVEC_API gpuvec_status gpuvec_write_records(gpuvec_array* const* fields, const uint64_t* offsets,
                                              int32_t count, uint64_t record_bytes,
                                              const void* host, uint64_t size, uint32_t flags);
/* Into `size` structs, which must be as many. Their other bytes become 0. Waits. */
GPUVEC_API gpuvec_status gpuvec_read_records(const gpuvec_operand* fields, const uint64_t* offsets,
                                             int32_t count, uint64_t record_bytes, void* host,
                                             uint64_t size);
/* As gpuvec_scatter, for each field. Of equal indices any one wins, but the same in all. */
GPUVEC_API gpuvec_status gpuvec_scatter_records(gpuvec_array* const* fields,
                                                const gpuvec_operand* indices,
                                                const gpuvec_operand* values, int32_t count,
                                                int32_t boundary);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
