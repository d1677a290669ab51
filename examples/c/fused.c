/* Builds sqrt(x * x + 144) from C, and runs it as one kernel. */
#include <gpu/c/gpuvec.h>

#include <stdio.h>
#include <stdlib.h>

static void check(gpuvec_status status) {
    if (status == GPUVEC_OK) return;
    fprintf(stderr, "%s: %s\n", gpuvec_status_name(status), gpuvec_last_error());
    exit(1); /* NOLINT(concurrency-mt-unsafe) */
}

static gpuvec_operand apply(int32_t op, const gpuvec_operand* operands, int32_t count) {
    gpuvec_expr* expr = NULL;
    check(gpuvec_apply(op, GPUVEC_F32, operands, count, &expr));
    return (gpuvec_operand){.kind = GPUVEC_OPERAND_EXPR, .as.expr = expr};
}

int main(void) {
    float values[] = {5, 9, 16};
    const uint64_t size = 3;
    gpuvec_array* array = NULL;
    check(gpuvec_array_create(NULL, GPUVEC_F32, 1, &size, &array));
    check(gpuvec_write(array, values, size, 0));

    const gpuvec_operand x = {.kind = GPUVEC_OPERAND_ARRAY, .as.array = array};
    const gpuvec_operand offset = {.kind = GPUVEC_OPERAND_VALUE, .type = GPUVEC_F32, .as.f = 144};
    const gpuvec_operand square = apply(GPUVEC_OP_MULTIPLY, (gpuvec_operand[]){x, x}, 2);
    const gpuvec_operand sum = apply(GPUVEC_OP_ADD, (gpuvec_operand[]){square, offset}, 2);
    const gpuvec_operand root = apply(GPUVEC_OP_SQRT, &sum, 1);

    /* An expression keeps what it needs alive. */
    check(gpuvec_expr_release(square.as.expr));
    check(gpuvec_expr_release(sum.as.expr));
    check(gpuvec_array_destroy(array));

    check(gpuvec_read(&root, 0, size, values)); /* only now does anything run */
    check(gpuvec_expr_release(root.as.expr));
    printf("%g %g %g\n", values[0], values[1], values[2]); /* 13 15 20 */
    return 0;
}
