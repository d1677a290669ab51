#include "algorithms/linalg/fourier.hpp"

#include "algorithms/lines.hpp"
#include "expr/rearrange.hpp"

namespace gpuvec {
namespace {

class Transform {
public:
    Transform(const Call& call, Fourier kind, Type type, const Shape& given, std::int64_t length)
        : call_(call), given_(given), goes_down_(call.axis == Axis::per_column) {
        const bool is_whole = call.axis == Axis::none;
        const std::int64_t batch = is_whole ? 1 : given.lines(call.axis);
        shape_ = {kind, type, is_whole ? given.rows : 1, length, batch, goes_down_ && batch > 1,
                  false};
    }

    View of(Expr value) {
        if (shape_.kind == Fourier::to_real) require_bins();
        const Shape out_shape = with_length(shape_.length == 0 ? 0 : shape_.out_length());
        if (out_shape.size == 0) return View::allocate(call_.device, shape_.out_type(), out_shape);
        value = cast(std::move(value), shape_.in_type());
        if (can_read_in_place(*value)) {
            View out = View::allocate(call_.device, shape_.out_type(), out_shape);
            launch(*HeldView(*value), out);
            return out;
        }
        View work = working_copy(std::move(value));
        shape_.is_in_place = shape_.kind < Fourier::from_real;
        View out =
            shape_.is_in_place ? work : View::allocate(call_.device, shape_.out_type(), out_shape);
        launch(work, out);
        return out;
    }

private:
    std::int64_t given_length() const { return goes_down_ ? given_.rows : given_.cols; }

    Shape with_length(std::int64_t length) const {
        if (given_.rank == 1) return Shape::vector(length);
        return Shape::checked_matrix(text("gpu::", call_.name), goes_down_ ? length : given_.rows,
                                     goes_down_ ? given_.cols : length);
    }

    /// `count` elements of each transform, `step` apart.
    IndexMap first_of_each(const Shape& shape, std::int64_t count, std::int64_t step = 1) const {
        return IndexMap::slice(shape, goes_down_ ? 0 : shape.rank - 1, 0, count, step);
    }

    void require_bins() const {
        const Shape needed = with_length(shape_.length == 0 ? 0 : shape_.bins());
        if (needed != given_)
            call_.refuse_as(GPUVEC_SIZE_MISMATCH, "a length of ", shape_.length, " needs ", needed,
                            " bins, but there are ", given_);
    }

    bool can_read_in_place(const Node& value) const {
        // An inverse is scaled on its way into a copy. cuFFT may overwrite strided real input.
        if (shape_.is_inverse() || (shape_.kind == Fourier::from_real && shape_.is_interleaved))
            return false;
        if (given_length() != shape_.length || !is_contiguous_leaf(value)) return false;
        return reinterpret_cast<std::uintptr_t>(HeldView(value)->address()) %
                   FourierJob::alignment ==
               0;
    }

    View working_copy(Term value) const {
        if (shape_.is_inverse())
            value = value * (1 / static_cast<double>(shape_.rows * shape_.length));
        View work = View::allocate(call_.device, value->type, with_length(shape_.in_length()));
        if (work.shape == given_) {
            assign(work, *value, true);
        } else {
            const std::int64_t kept = std::min(given_length(), shape_.length);
            if (kept < shape_.length) assign(work, *integer(0), true);
            assign(mapped(work, first_of_each(work.shape, kept)),
                   *mapped(value, first_of_each(given_, kept)), true);
        }
        if (shape_.kind == Fourier::to_real) make_hermitian(work);
        return work;
    }

    /// The first bin, and the last of an even length, are their own mirror images. What breaks that
    /// symmetry is dropped here, because the libraries differ on it.
    void make_hermitian(const View& bins) const {
        View edges =
            mapped(bins, shape_.length % 2 == 0 ? first_of_each(bins.shape, 2, shape_.length / 2)
                                                : first_of_each(bins.shape, 1));
        if (const std::int64_t others = shape_.rows - 1; others > 0) {
            const View rest = mapped(edges, IndexMap::slice(edges.shape, 0, 1, others, 1));
            const View mirror = mapped(edges, IndexMap::slice(edges.shape, 0, others, others, -1));
            const Expr mean =
                Term(make_leaf(rest)) * 0.5 + Term(make_leaf(mirror)).with(Op::conj) * 0.5;
            assign(rest, *mean, true);
            edges = mapped(edges, IndexMap::slice(edges.shape, 0, 0, 1, 1));
        }
        const Expr real = component(make_leaf(edges), 0);
        assign(edges, *real, true);
    }

    /// Only a transform to real values overwrites `in`, and that is always a copy.
    void launch(const View& in, const View& out) const {
        Command command(call_.device);
        command.run({FourierJob{
            shape_, shape_.kind == Fourier::to_real ? command.update(in) : command.read(in),
            command.write(out), shape_.batch * shape_.rows * shape_.length}});
    }

    const Call& call_;
    Shape given_;
    bool goes_down_;
    FourierShape shape_{};
};

} // namespace

View fourier(const Call& call, Fourier kind, Type type, Expr value,
             std::optional<std::int64_t> length) {
    if (!is_complex(type)) call.refuse("the spectrum needs a complex type, not ", name_of(type));
    if (kind == Fourier::from_real && is_complex(value->type))
        call.refuse("the values are complex; use gpu::fft");
    const Shape given = value->shape;
    return Transform(call, kind, type, given,
                     length.value_or(call.axis == Axis::per_column ? given.rows : given.cols))
        .of(std::move(value));
}

Expr fourier_along(const Call& call, Fourier kind, Type type, const Expr& value, std::int32_t axis,
                   std::int64_t length) {
    const AsLines lines(call, value->shape, AxisSet(call.name, value->shape.rank, {&axis, 1}));
    return make_leaf(
        lines.restored(fourier(lines.call(), kind, type, lines.matrix(value), length)));
}

} // namespace gpuvec
