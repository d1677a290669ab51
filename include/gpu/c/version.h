/* The release of these headers, and a check of the library's. Include <gpu/c/gpuvec.h>. */
#ifndef GPUVEC_C_VERSION_H
#define GPUVEC_C_VERSION_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <gpu/c/core.h>

#define GPUVEC_VERSION_MAJOR 0
#define GPUVEC_VERSION_MINOR 2

/* Whether the library that is loaded is older than these headers, and so may lack a function or
 * give it another meaning. The last number of a release changes neither. */
static inline int gpuvec_is_older_than_headers(void) {
    int numbers[2] = {0, 0};
    int at = 0;
    for (const char* c = gpuvec_version(); *c != 0 && at < 2; c++) {
        if (*c == '.') at++;
        else numbers[at] = 10 * numbers[at] + (*c - '0');
    }
    if (numbers[0] != GPUVEC_VERSION_MAJOR) return numbers[0] < GPUVEC_VERSION_MAJOR;
    return numbers[1] < GPUVEC_VERSION_MINOR;
}
/* NOLINTEND(modernize-*) */

#endif
