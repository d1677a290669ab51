// cuSOLVER's polar method is several times as fast as its QR iteration. But it first moves a matrix
// that is near to singular by 10^7 roundings of its norm, which in single precision is all of it.
// So the methods are tried in turn: polar, polar in double precision, and the iteration.
#include "algorithms/linalg/svd.hpp"

#include "algorithms/linalg/factoring.hpp"
#include "base/log.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

/// Below this many singular values the iteration is about as fast.
constexpr std::int64_t min_for_polar = 128;

class Svd {
public:
    Svd(const Call& call, Type type, const Expr& a, bool wants_vectors)
        : call_(call), type_(type), is_tall_(a->shape.rows > a->shape.cols),
          wants_vectors_(wants_vectors), wide_(cast(is_tall_ ? transposed(a) : a, type)) {}

    /// False if the result is not as exact as the type, or if there is no room for it.
    bool try_polar(Type precision) try {
        double perturbation = 0;
        const std::int64_t info = decompose(precision, &perturbation);
        if (info == 0 && (perturbation == 0 || precision != type_) &&
            largest_part(call_, make_leaf(values_)) > 0) {
            if (wants_vectors_) square_ = call_.evaluated(*adjoint_of(square_));
            return true;
        }
        trace(call_.device.facts().id,
              ": svd: the matrix is too near to singular for the polar method in ",
              name_of(precision));
        return false;
    } catch (const Error& error) {
        if (error.status() != GPUVEC_OUT_OF_MEMORY) throw;
        return false;
    }

    void iterate() { require_converged(call_, decompose(type_, nullptr)); }

    /// LAPACK was given the transpose of a wide matrix, so its u read by rows is that one's vh.
    std::vector<View> results() {
        values_ = call_.converted(values_, part_of(type_));
        restore(call_, values_, exponent_);
        if (!wants_vectors_) return {values_};
        for (View* vectors : {&longer_, &square_}) {
            if (is_tall_ || vectors->type != type_)
                *vectors = evaluate(*make_leaf(is_tall_ ? transposed(*vectors) : *vectors), type_,
                                    call_.device);
            checked_result(call_, *vectors);
        }
        return {is_tall_ ? longer_ : square_, values_, is_tall_ ? square_ : longer_};
    }

private:
    std::int64_t decompose(Type precision, double* perturbation) {
        longer_ = square_ = {};
        const View work = lapack_copy(call_, precision, wide_);
        exponent_ = bring_into_range(call_, work);
        const std::int64_t k = work.shape.rows;
        values_ = call_.allocate(part_of(precision), k);
        // The polar method cannot do without these, even for the values alone.
        const bool has_vectors = wants_vectors_ || perturbation;
        longer_ =
            View::allocate(call_.device, precision, has_vectors ? work.shape : Shape::vector(0));
        square_ = View::allocate(call_.device, precision,
                                 has_vectors ? Shape::matrix(k, k) : Shape::vector(0));
        return factor(call_, work, [&](Command& command, const InPlaceMatrix& matrix) {
            return Job{SvdJob{matrix, command.write(values_), command.write(longer_),
                              command.write(square_), perturbation}};
        });
    }

    const Call& call_;
    Type type_;
    bool is_tall_, wants_vectors_;
    Expr wide_;
    View values_, longer_, square_;
    int exponent_ = 0;
};

} // namespace

std::vector<View> svd(const Call& call, Type type, const Expr& a, bool wants_vectors) {
    const DeviceFacts& device = call.device.facts();
    const Type doubled = double_of(type);
    Svd decomposition(call, type, a, wants_vectors);
    const bool is_done =
        device.kind == GPUVEC_DEVICE_CUDA &&
        std::min(a->shape.rows, a->shape.cols) >= min_for_polar &&
        (decomposition.try_polar(type) ||
         (doubled != type && device.has_fast_doubles && decomposition.try_polar(doubled)));
    if (!is_done) decomposition.iterate();
    return decomposition.results();
}

} // namespace gpuvec
