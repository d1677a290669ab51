#include "support/check.hpp"

#include <array>
#include <thread>

using namespace test;

namespace {

gpuvec_operand integer(i64 value) {
    gpuvec_operand operand{GPUVEC_OPERAND_VALUE, GPUVEC_I64, {}};
    operand.as.i = value;
    return operand;
}

bool refused(gpuvec_status status, const std::string& part) {
    return status == GPUVEC_INVALID_ARGUMENT &&
           std::string(gpuvec_last_error()).find(part) != std::string::npos;
}

} // namespace

static_assert(sizeof(gpuvec_operand) == 24 && sizeof(gpuvec_layout) == 112 &&
              sizeof(gpuvec_device_info) == 64);

TEST_CASE("C builds and reads an expression, with 64-bit scalars intact") {
    const u64 size = 2;
    std::array<i64, 2> host{0, -1};
    gpuvec_array* array = nullptr;
    REQUIRE(gpuvec_array_create(nullptr, GPUVEC_I64, 1, &size, &array) == GPUVEC_OK);
    REQUIRE(gpuvec_write(array, host.data(), size, 0) == GPUVEC_OK);
    std::array operands{gpuvec_operand{GPUVEC_OPERAND_ARRAY, 0, {}}, integer(9007199254740993)};
    operands[0].as.array = array;
    gpuvec_expr* sum = nullptr;
    REQUIRE(gpuvec_apply(GPUVEC_OP_ADD, GPUVEC_I64, operands.data(), 2, &sum) == GPUVEC_OK);
    gpuvec_array_destroy(array);

    gpuvec_operand result{GPUVEC_OPERAND_EXPR, 0, {}};
    result.as.expr = sum;
    CHECK(gpuvec_read(&result, 0, size, host.data()) == GPUVEC_OK);
    CHECK(host == std::array<i64, 2>{9007199254740993, 9007199254740992});
    gpuvec_expr_release(sum);
    CHECK(gpuvec_abi_version() == GPUVEC_ABI_VERSION);
}

TEST_CASE("bad arguments from C get a status and a message, and leave the output alone") {
    const std::array two{integer(1), integer(2)};
    const gpuvec_operand unknown{}, null_array{GPUVEC_OPERAND_ARRAY, 0, {}};
    gpuvec_expr* expr = nullptr;
    gpuvec_array* array = nullptr;
    gpuvec_layout layout{};
    CHECK(refused(gpuvec_apply(0, GPUVEC_I32, two.data(), 2, &expr), "not an operation"));
    CHECK(refused(gpuvec_apply(110, GPUVEC_F32, two.data(), 1, &expr), "not an operation"));
    CHECK(refused(gpuvec_apply(GPUVEC_OP_ADD, 99, two.data(), 2, &expr), "not an element type"));
    CHECK(
        refused(gpuvec_apply(GPUVEC_OP_ADD, GPUVEC_I32, two.data(), 1, &expr), "takes 2 operands"));
    CHECK(refused(gpuvec_apply(GPUVEC_OP_ADD, GPUVEC_I32, nullptr, 2, &expr), "null"));
    CHECK(refused(gpuvec_apply(GPUVEC_OP_ADD, GPUVEC_I32, two.data(), 2, nullptr), "null"));
    CHECK(refused(gpuvec_apply(GPUVEC_OP_EXP, GPUVEC_I32, two.data(), 1, &expr), "floating"));
    CHECK(
        refused(gpuvec_convert(GPUVEC_BIT_CAST, GPUVEC_I32, two.data(), &expr), "differ in size"));
    CHECK(refused(gpuvec_convert(GPUVEC_CAST, GPUVEC_I32, &unknown, &expr), "kind of operand"));
    CHECK(refused(gpuvec_convert(GPUVEC_CAST, GPUVEC_I32, &null_array, &expr), "null"));
    CHECK(refused(gpuvec_read(two.data(), 0, 1, nullptr), "null"));
    CHECK(refused(gpuvec_describe(two.data(), &layout), "struct_size"));
    CHECK(refused(gpuvec_assign(nullptr, two.data(), 0), "null"));
    CHECK(gpuvec_array_create(nullptr, GPUVEC_I32, 2, std::array<u64, 2>{1, 1}.data(), &array) ==
          GPUVEC_LIMIT_EXCEEDED);
    CHECK((expr == nullptr && array == nullptr));
}

TEST_CASE("the last error belongs to its thread") {
    CHECK(refused(gpuvec_gpu_count(nullptr), "count"));
    std::jthread([] { CHECK(std::string(gpuvec_last_error()).empty()); }).join();
    std::int32_t count = -1;
    CHECK(gpuvec_gpu_count(&count) == GPUVEC_OK);
    CHECK(count + 1 == std::ssize(gpu::devices()));
}
