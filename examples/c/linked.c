/* Adds two host arrays, linked against gpuvec. */
#include <gpu/c/gpuvec.h>

#include <stdio.h>

int main(void) {
    const int32_t a[] = {1, 2}, b[] = {3, 4};
    int32_t sum[2];
    if (gpuvec_add_i32(a, b, sum, 2) != GPUVEC_OK) {
        fprintf(stderr, "%s\n", gpuvec_last_error());
        return 1;
    }
    printf("%d %d\n", sum[0], sum[1]);
    return 0;
}
