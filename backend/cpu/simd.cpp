// Functions of <cmath> come from glibc's libmvec, which is loaded, not linked: most of them need
// glibc 2.35, and one binary must serve older systems too. Its errors are within 4 units in the
// last place, and no lane affects another.
#include "cpu/simd.hpp"

#include "base/error.hpp"
#include "cpu/vector_calls.hpp"
#include "platform/loader.hpp"
#include "types/compute.hpp"

#include <algorithm>
#include <span>
#include <string>

namespace gpuvec::cpu {
namespace {

#ifdef GPUVEC_LIBMVEC

/// The last elements fill a vector of their own: the scalar function would round them differently.
template <class Width, class T>
void apply_to_block(void* function, T* out, const T* a, const T* b, std::size_t count) {
    constexpr std::size_t lanes = Width::bytes / sizeof(T);
    const std::size_t rest = count % lanes, whole = count - rest;
    Width::apply(function, out, a, b, whole / lanes);
    if (rest == 0) return;
    // The spare lanes repeat an element, since zeros would send some functions down a slow path.
    std::array<T, lanes> first, second;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        first[lane] = a[whole + std::min(lane, rest - 1)];
        second[lane] = b[whole + std::min(lane, rest - 1)];
    }
    Width::apply(function, first.data(), first.data(), second.data(), 1);
    std::copy_n(first.data(), rest, out + whole);
}

/// By its name in the x86-64 vector ABI, such as _ZGVeN16vv_powf. Null if the library lacks it.
void* find_vector_function(void* library, char letter, std::size_t bytes, Op op, Type type) {
    const std::string name =
        text("_ZGV", std::string{letter}, "N", bytes / size_of(type),
             info(op).arity > 1 ? "vv_" : "v_", info(op).name, type == Type::f32 ? "f" : "");
    return platform::find_function(library, name.c_str());
}

template <class Width, Op op, Type type> struct VectorKernel {
    using T = Stored<type>;
    static inline void* function = nullptr;
    static inline Kernel make_exact = nullptr, extremes = nullptr;

    static void run(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count,
                    std::int64_t /*extra*/) {
        apply_to_block<Width>(function, static_cast<T*>(out), static_cast<const T*>(a),
                              static_cast<const T*>(arity<op> > 1 ? b : a),
                              static_cast<std::size_t>(count));
        // These can pass 1 by a last place, which would make a NaN of acos or sqrt(1 - x * x).
        if constexpr (op == Op::sin || op == Op::cos)
            for (T& result : std::span(static_cast<T*>(out), static_cast<std::size_t>(count)))
                result = std::clamp<T>(result, -1, 1);
    }

    /// By way of a block of its own, since `out` may be an operand, and those are read again.
    static void run_exactly(void* out, const void* a, const void* b, const void* c,
                            std::int64_t count, std::int64_t extra) {
        alignas(Width::bytes) std::array<T, block_size> results;
        run(results.data(), a, b, c, count, extra);
        make_exact(results.data(), a, b, c, count, extra);
        std::copy_n(results.data(), count, static_cast<T*>(out));
    }

    /// libmvec's exp takes one element at a time where the result underflows, as much of a softmax
    /// does. Those that give 0 are kept from it.
    static void run_exp(void* out, const void* a, const void* b, const void* c, std::int64_t count,
                        std::int64_t extra) {
        constexpr T vanishing = type == Type::f32 ? -104 : -746;
        reductions::Extremes<T> range{};
        extremes(&range, a, b, c, count, 0);
        if (range.min >= vanishing) return run(out, a, b, c, count, extra);
        const auto* x = static_cast<const T*>(a);
        alignas(Width::bytes) std::array<T, block_size> rest;
        for (std::int64_t i = 0; i < count; ++i) rest[i] = x[i] < vanishing ? 0 : x[i];
        run(rest.data(), rest.data(), b, c, count, extra);
        for (std::int64_t i = 0; i < count; ++i) {
            const T power = rest[i];
            static_cast<T*>(out)[i] = x[i] < vanishing ? 0 : power;
        }
    }

    static bool adopt(Kernels& kernels, void* library) {
        function = find_vector_function(library, Width::letter, Width::bytes, op, type);
        make_exact = kernels.make_exact[number(op)][type == Type::f32 ? 0 : 1];
        if (!function) return false;
        Kernel& kernel = kernels.operation[number(op)][number(type)];
        if constexpr (op == Op::exp) {
            extremes = kernels.reduction[number(Reduction::extremes)][number(type)];
            kernel = run_exp;
        } else {
            kernel = make_exact ? run_exactly : run;
        }
        return true;
    }
};

/// Returns how many the library has.
template <class Width, Op... op> int adopt_each(Kernels& kernels, void* library) {
    return ((VectorKernel<Width, op, Type::f32>::adopt(kernels, library) +
             VectorKernel<Width, op, Type::f64>::adopt(kernels, library)) +
            ...);
}

/// `kernels`, with each function that this system's libmvec has in place of the scalar one.
template <class Width> Kernels with_libmvec(Kernels kernels, const char* new_name) {
    using enum Op;
    void* const library = platform::load_library("libmvec.so.1");
    // Not cbrt and log10, whose exact results are looked for one element at a time.
    if (library &&
        adopt_each<Width, exp, exp2, expm1, log, log2, log1p, sin, cos, tan, asin, acos, atan, sinh,
                   cosh, tanh, asinh, acosh, atanh, erf, erfc, pow, atan2>(kernels, library) > 0)
        kernels.simd = new_name;
    return kernels;
}

#else

template <class Width> Kernels with_libmvec(const Kernels& kernels, const char* /*new_name*/) {
    return kernels;
}

#endif

Kernels widest_kernels() {
#ifdef GPUVEC_X86_SIMD
    __builtin_cpu_init(); // a global vector may get here before libgcc's own constructor
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return with_libmvec<Avx512>(avx512_kernels, "avx512 and libmvec");
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return with_libmvec<Avx2>(avx2_kernels, "avx2 and libmvec");
#endif
    return baseline_kernels;
}

} // namespace

const Kernels& best_kernels() {
    static const Kernels kernels = widest_kernels();
    return kernels;
}

} // namespace gpuvec::cpu
