#include "support/check.hpp"

#include <array>
#include <random>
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

gpuvec_operand operand_of(const gpuvec_array* array) {
    gpuvec_operand operand{GPUVEC_OPERAND_ARRAY, 0, {}};
    operand.as.array = array;
    return operand;
}

gpuvec_operand operand_of(const gpuvec_expr* expr) {
    gpuvec_operand operand{GPUVEC_OPERAND_EXPR, 0, {}};
    operand.as.expr = expr;
    return operand;
}

gpuvec_array* new_array() {
    const u64 size = 1;
    gpuvec_array* array = nullptr;
    REQUIRE(gpuvec_array_create(nullptr, GPUVEC_I32, 1, &size, &array) == GPUVEC_OK);
    return array;
}

gpuvec_expr* new_placeholder(u64 size = 1) {
    gpuvec_expr* expr = nullptr;
    REQUIRE(gpuvec_placeholder(GPUVEC_I32, size, &expr) == GPUVEC_OK);
    return expr;
}

/// Every function that takes an operand, given this one.
void check_refused(const gpuvec_operand& bad, const std::string& part) {
    const gpuvec_operand one = integer(1);
    gpuvec_array* good = new_array();
    gpuvec_array* array = nullptr;
    gpuvec_expr* expr = nullptr;
    gpuvec_layout layout{};
    layout.struct_size = sizeof layout;
    int host = 7;
    CHECK(refused(gpuvec_describe(&bad, &layout), part));
    CHECK(refused(gpuvec_read(&bad, 0, 1, &host), part));
    CHECK(refused(gpuvec_array_from(nullptr, GPUVEC_I32, &bad, &array), part));
    CHECK(refused(gpuvec_array_resize(good, 2, &bad), part));
    CHECK(refused(gpuvec_assign(good, &bad, 0), part));
    CHECK(refused(gpuvec_apply(GPUVEC_OP_ABS, GPUVEC_I32, &bad, 1, &expr), part));
    CHECK(refused(gpuvec_convert(GPUVEC_CAST, GPUVEC_I32, &bad, &expr), part));
    CHECK(refused(gpuvec_full(GPUVEC_I32, 0, nullptr, &bad, &expr), part));
    CHECK(refused(gpuvec_iota(GPUVEC_I32, 1, &one, &bad, &expr), part));
    CHECK(refused(gpuvec_linspace(GPUVEC_I32, &one, &bad, 1, &expr), part));
    CHECK(refused(gpuvec_equal(GPUVEC_I32, &one, &bad, &expr), part));
    CHECK(refused(gpuvec_host_transform(GPUVEC_I32, &host, 1, &bad, nullptr, 0), part));
    CHECK((host == 7 && !array && !expr && layout.type == 0));
    CHECK(gpuvec_array_destroy(good) == GPUVEC_OK);
}

void check_refused_as_array(void* handle, const std::string& part) {
    auto* bad = static_cast<gpuvec_array*>(handle);
    const gpuvec_operand one = integer(1);
    gpuvec_array* view = nullptr;
    void* data = nullptr;
    CHECK(refused(gpuvec_array_slice(bad, 0, 0, 1, 1, &view), part));
    CHECK(refused(gpuvec_array_resize(bad, 1, nullptr), part));
    CHECK(refused(gpuvec_array_reserve(bad, 1), part));
    CHECK(refused(gpuvec_array_data(bad, &data), part));
    CHECK(refused(gpuvec_assign(bad, &one, 0), part));
    CHECK(refused(gpuvec_write(bad, &one, 1, 0), part));
    CHECK(refused(gpuvec_array_destroy(bad), part));
    check_refused(operand_of(bad), part);
}

void check_refused_as_expression(void* handle, const std::string& part) {
    auto* bad = static_cast<gpuvec_expr*>(handle);
    const gpuvec_operand one = integer(1);
    int host = 7;
    const gpuvec_host_input input{bad, &host};
    CHECK(refused(gpuvec_expr_retain(bad), part));
    CHECK(refused(gpuvec_expr_release(bad), part));
    CHECK(refused(gpuvec_host_transform(GPUVEC_I32, &host, 1, &one, &input, 1), part));
    check_refused(operand_of(bad), part);
}

void check_refused_as_device(void* handle, const std::string& part) {
    auto* bad = static_cast<gpuvec_device*>(handle);
    const gpuvec_operand one = integer(1);
    gpuvec_device_info info{};
    info.struct_size = sizeof info;
    gpuvec_array* array = nullptr;
    u64 bytes = 0;
    CHECK(refused(gpuvec_device_describe(bad, &info), part));
    CHECK(refused(gpuvec_device_free_bytes(bad, &bytes), part));
    CHECK(refused(gpuvec_set_thread_device(bad, nullptr), part));
    CHECK(refused(gpuvec_synchronize(bad), part));
    CHECK(refused(gpuvec_array_create(bad, GPUVEC_I32, 0, nullptr, &array), part));
    CHECK(refused(gpuvec_array_from(bad, GPUVEC_I32, &one, &array), part));
}

} // namespace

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
    CHECK(gpuvec_array_create(nullptr, GPUVEC_I32, 9, std::array<u64, 9>{}.data(), &array) ==
          GPUVEC_LIMIT_EXCEEDED);
    CHECK((expr == nullptr && array == nullptr));
}

TEST_CASE("a handle that was destroyed is refused, even once its place is used again") {
    gpuvec_array* array = new_array();
    CHECK(gpuvec_array_destroy(array) == GPUVEC_OK);
    gpuvec_array* successor = new_array();
    check_refused_as_array(array, "was destroyed");
    CHECK(gpuvec_array_destroy(successor) == GPUVEC_OK);

    // Its node lives on inside another expression.
    gpuvec_expr* expr = new_placeholder();
    gpuvec_expr* parent = nullptr;
    const gpuvec_operand operand = operand_of(expr);
    REQUIRE(gpuvec_apply(GPUVEC_OP_ABS, GPUVEC_I32, &operand, 1, &parent) == GPUVEC_OK);
    CHECK(gpuvec_expr_retain(expr) == GPUVEC_OK);
    CHECK(gpuvec_expr_release(expr) == GPUVEC_OK);
    CHECK(gpuvec_expr_release(expr) == GPUVEC_OK);
    check_refused_as_expression(expr, "released");
    CHECK(gpuvec_expr_release(parent) == GPUVEC_OK);
    CHECK(
        (gpuvec_expr_release(nullptr) == GPUVEC_OK && gpuvec_array_destroy(nullptr) == GPUVEC_OK));
}

TEST_CASE("a handle of another kind is refused, and named") {
    gpuvec_device* device = nullptr;
    REQUIRE(gpuvec_default_device(&device) == GPUVEC_OK);
    gpuvec_array* array = new_array();
    gpuvec_expr* expr = new_placeholder();
    check_refused_as_array(expr, "is not an array: it is an expression");
    check_refused_as_array(device, "is not an array: it is a device");
    check_refused_as_expression(array, "is not an expression: it is an array");
    check_refused_as_device(array, "is not a device: it is an array");
    CHECK((gpuvec_array_destroy(array) == GPUVEC_OK && gpuvec_expr_release(expr) == GPUVEC_OK));
}

TEST_CASE("an address, a random number or a damaged handle is refused") {
    gpuvec_array* array = new_array();
    const auto good = reinterpret_cast<std::uintptr_t>(array);
    std::vector<std::uintptr_t> numbers{1, UINT64_MAX, reinterpret_cast<std::uintptr_t>(&array)};
    for (int bit = 0; bit < 64; ++bit) numbers.push_back(good ^ u64{1} << bit);
    std::mt19937_64 random(3); // NOLINT(*-random-generator-seed, cert-*)
    for (int round = 0; round < 20; ++round) numbers.push_back(random());
    for (const std::uintptr_t number : numbers) {
        CAPTURE(number);
        check_refused_as_expression(reinterpret_cast<void*>(number), "is not an expression");
        check_refused_as_device(reinterpret_cast<void*>(number), "is not a device");
        // A low bit may make it the handle of the array that the check itself creates.
        if ((number ^ good) >= u64{1} << 28)
            check_refused_as_array(reinterpret_cast<void*>(number), "is not an array");
    }
    CHECK(gpuvec_array_destroy(array) == GPUVEC_OK);
}

TEST_CASE("host arrays that are null, misaligned or far too short are refused") {
    std::array<int, 2> a{1, 2}, out{7, 7};
    const auto* misaligned =
        reinterpret_cast<const int*>(reinterpret_cast<const char*>(a.data()) + 1);
    CHECK(refused(gpuvec_add_i32(nullptr, a.data(), out.data(), 2), "`a` is null"));
    CHECK(refused(gpuvec_add_i32(a.data(), nullptr, out.data(), 2), "`b` is null"));
    CHECK(refused(gpuvec_add_i32(a.data(), a.data(), nullptr, 2), "`out` is null"));
    CHECK(refused(gpuvec_add_i32(a.data(), misaligned, out.data(), 1), "not aligned"));
    CHECK(refused(gpuvec_add_i32(a.data(), a.data(), out.data(), u64{1} << 50), "cannot hold"));
    for (const u64 size : {u64{UINT64_MAX}, u64{1} << 62, (u64{1} << 62) + 1})
        CHECK(gpuvec_add_i32(a.data(), a.data(), out.data(), size) == GPUVEC_LIMIT_EXCEEDED);

    gpuvec_array* array = new_array();
    CHECK(
        refused(gpuvec_write(array, a.data(), u64{1} << 50, GPUVEC_ASSIGN_RESIZE), "cannot hold"));
    gpuvec_array_destroy(array);
    CHECK(out == std::array{7, 7});
}

TEST_CASE("host_transform from C checks its inputs, and casts to the output's type") {
    const std::array in{3, -4};
    std::array<double, 2> out{};
    gpuvec_expr* x = new_placeholder(2);
    const gpuvec_operand value = operand_of(x);
    gpuvec_expr* derived = nullptr;
    REQUIRE(gpuvec_apply(GPUVEC_OP_ABS, GPUVEC_I32, &value, 1, &derived) == GPUVEC_OK);
    const auto run = [&](std::vector<gpuvec_host_input> inputs, int count, int type = GPUVEC_F64) {
        return gpuvec_host_transform(type, out.data(), 2, &value, inputs.data(), count);
    };
    CHECK(refused(run({}, 0), "host_transform"));
    CHECK(refused(run({}, 1), "`inputs` is null"));
    CHECK(refused(run({}, -1), "not -1"));
    CHECK(run({}, 257) == GPUVEC_LIMIT_EXCEEDED);
    CHECK(refused(run({{x, nullptr}}, 1), "null"));
    CHECK(refused(run({{derived, in.data()}}, 1), "did not come from gpuvec_placeholder"));
    CHECK(refused(run({{x, in.data()}, {x, in.data()}}, 2), "an earlier one"));
    CHECK(refused(run({{x, in.data()}}, 1, 0), "not an element type"));
    CHECK(out == std::array{0.0, 0.0});
    CHECK(run({{x, in.data()}}, 1) == GPUVEC_OK);
    CHECK(out == std::array{3.0, -4.0});
    gpuvec_expr_release(derived);
    gpuvec_expr_release(x);
}

TEST_CASE("each status has a name") {
    CHECK(std::string(gpuvec_status_name(GPUVEC_OK)) == "ok");
    CHECK(std::string(gpu::error_name(gpu::errc::no_device)) == "no_device");
    CHECK(std::string(gpuvec_status_name(GPUVEC_DOWNLOAD_FAILED)) == "download_failed");
    CHECK(std::string(gpuvec_status_name(GPUVEC_FILE_ERROR)) == "file_error");
    CHECK(std::string(gpuvec_status_name(GPUVEC_FILE_ERROR + 1)) == "unknown");
    CHECK(std::string(gpuvec_status_name(-1)) == "unknown");
}

TEST_CASE("the last error belongs to its thread") {
    CHECK(refused(gpuvec_gpu_count(nullptr), "count"));
    std::jthread([] { CHECK(std::string(gpuvec_last_error()).empty()); }).join();
    std::int32_t count = -1;
    CHECK(gpuvec_gpu_count(&count) == GPUVEC_OK);
    CHECK(count + 1 == std::ssize(gpu::devices()));
}
