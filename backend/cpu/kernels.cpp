// Compiled once for each SIMD level, which GPUVEC_SIMD names. Only the table may have external
// linkage: the linker could hand any other function to a processor that cannot run it.
#include "cpu/kernels.hpp"

#include "core/compute.hpp"

#include <utility>

namespace gpuvec::cpu {
namespace {

// The iterations are independent, because an output is apart from the operands or matches one
// exactly.
template <Op op, Type lane>
void operate(void* out, const void* a, const void* b, const void* c, std::int64_t count,
             std::int64_t /*extra*/) {
    auto* result = static_cast<Computed<op, lane>*>(out);
    const auto* first = static_cast<const FirstOperand<op, lane>*>(a);
    const auto* second = static_cast<const Stored<lane>*>(b);
    const auto* third = static_cast<const Stored<lane>*>(c);
#ifdef _MSC_VER
#pragma loop(ivdep)
#else
#pragma omp simd
#endif
    for (std::int64_t i = 0; i < count; ++i)
        result[i] = compute<op, lane>(first[i], arity<op> > 1 ? second[i] : 0,
                                      arity<op> > 2 ? third[i] : 0);
}

template <class T>
void fill(void* out, const void* /*a*/, const void* /*b*/, const void* /*c*/, std::int64_t count,
          std::int64_t bits) {
    for (std::int64_t i = 0; i < count; ++i) static_cast<T*>(out)[i] = static_cast<T>(bits);
}

template <class T>
void position(void* out, const void* /*a*/, const void* /*b*/, const void* /*c*/,
              std::int64_t count, std::int64_t first) {
    for (std::int64_t i = 0; i < count; ++i, ++first)
        static_cast<T*>(out)[i] = static_cast<T>(first);
}

template <class To, class From>
void move(To* __restrict to, std::int64_t to_stride, const From* __restrict from,
          std::int64_t from_stride, std::int64_t count) {
    if (to_stride == 1 && from_stride == 1)
        for (std::int64_t i = 0; i < count; ++i)
            to[i] = static_cast<To>(from[i]); // NOLINT(*-signed-char-misuse)
    else
        for (std::int64_t i = 0; i < count; ++i)
            to[i * to_stride] =
                static_cast<To>(from[i * from_stride]); // NOLINT(*-signed-char-misuse)
}

template <Type type>
void load(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count,
          std::int64_t stride) {
    move(static_cast<Stored<lane_of(type)>*>(out), 1, static_cast<const Stored<type>*>(a), stride,
         count);
}

template <Type type>
void store(void* out, const void* a, const void* /*b*/, const void* /*c*/, std::int64_t count,
           std::int64_t stride) {
    move(static_cast<Stored<type>*>(out), stride, static_cast<const Stored<lane_of(type)>*>(a), 1,
         count);
}

template <Op op, Type type> consteval Kernel operation_kernel() {
    if constexpr (has_kernel(op, type)) return operate<op, type>;
    else return nullptr;
}

template <Type... types> consteval Kernels make_kernels(const char* simd) {
    Kernels kernels{};
    kernels.simd = simd;
    ((kernels.fill[number(types)] = fill<Stored<bits_of(lane_of(types))>>), ...);
    ((kernels.position[number(types)] = position<Stored<lane_of(types)>>), ...);
    ((kernels.load[number(types)] = load<loaded_as(types)>), ...);
    ((kernels.store[number(types)] = store<bits_of(types)>), ...);
#define GPUVEC_ROW(NAME, name, ...)                                                              \
    ((kernels.operation[number(Op::name)][number(types)] = operation_kernel<Op::name, types>()), \
     ...);
    GPUVEC_KERNEL_OPS(GPUVEC_ROW)
#undef GPUVEC_ROW
    return kernels;
}

} // namespace

#define GPUVEC_DEFINE_KERNELS(simd)                                                             \
    constinit const Kernels simd##_kernels =                                                    \
        make_kernels<Type::i8, Type::u8, Type::i16, Type::u16, Type::i32, Type::u32, Type::i64, \
                     Type::u64, Type::f32, Type::f64>(#simd);
#define GPUVEC_EXPAND(simd) GPUVEC_DEFINE_KERNELS(simd)
GPUVEC_EXPAND(GPUVEC_SIMD)

} // namespace gpuvec::cpu
