#include "algorithms/sparse/products.hpp"

#include "algorithms/index/scatter.hpp"
#include "algorithms/order/search.hpp"
#include "algorithms/segmented/runs.hpp"
#include "algorithms/segmented/scan.hpp"
#include "command/graph.hpp"
#include "expr/sources.hpp"

namespace gpuvec {
namespace {

void require_inner_match(const Call& call, const Csr& left, const Shape& right) {
    if (left.cols != (right.rank == 1 ? right.size : right.rows))
        refuse_shapes(call.name, left.shape(), right,
                      "the first needs as many columns as the second has rows");
}

/// As a leaf that the sparse jobs can read.
Expr aligned_leaf(const Call& call, Expr value, Type type) {
    value = call.contiguous(cast(std::move(value), type));
    const auto address = reinterpret_cast<std::uintptr_t>(HeldView(*value)->address());
    return address % SparseRows::alignment == 0 ? value : make_leaf(call.evaluated(*value));
}

Csr aligned_csr(const Call& call, const Csr& a, Type type) {
    return {a.rows, a.cols, aligned_leaf(call, a.offsets, Type::i32),
            aligned_leaf(call, a.columns, Type::i32), aligned_leaf(call, a.values, type)};
}

SparseRows read_sparse(Command& command, const Csr& a) {
    return {a.rows,
            a.cols,
            a.entries(),
            command.read<std::int32_t>(a.offsets),
            command.read<std::int32_t>(a.columns),
            command.read(a.values)};
}

/// Whether some row is far longer than the rest. The first time, that waits.
bool is_skewed(const Call& call, const Csr& a) {
    const View offsets = *HeldView(*a.offsets);
    Memos& memos = offsets.buffer->memos();
    if (memos.find(offsets.range(), skewed_question)) return true;
    if (memos.find(offsets.range(), even_question) || Current<Graph>::get()) return false;
    const bool found = longest_segment(call, a.offsets) > 64 * (a.entries() / a.rows + 1);
    memos.add(offsets.range(), found ? skewed_question : even_question,
              Buffer::allocate(call.device, 0));
    return found;
}

/// cuSPARSE's second algorithm takes about as long for 4 columns as for 16, and its first is slow
/// on long rows.
bool is_thin(const Call& call, const Csr& a, std::int64_t row_bytes) {
    constexpr std::int64_t worth_asking = 1 << 20;
    if (row_bytes < 64 || row_bytes >= 128) return row_bytes < 64;
    return call.is_on_cpu() || a.entries() < worth_asking || !is_skewed(call, a);
}

/// On those, sums of segments take about three quarters of cuSPARSE's time if the columns of a row
/// lie near each other, as on a grid, and about the same time if not. They take real numbers in one
/// pass.
bool has_short_rows(const Call& call, const Csr& a) {
    return !call.is_on_cpu() && !is_complex(a.values->type) && a.entries() < 8 * a.rows;
}

/// Multiplies a band of rows at a time, since both ways take memory for every product of two
/// entries, and those can far outnumber the entries of the result.
class BandedProduct {
public:
    /// Both are canonical and aligned, and have entries.
    BandedProduct(const Call& call, Csr left, Csr right)
        : call_(call), left_(std::move(left)), right_(std::move(right)), type_(left_.values->type),
          is_on_host_(call.is_on_cpu()) {
        const Expr of_rows = make_leaf(
            segment_reduce(call, Op::add, Type::i64, partners(left_.columns), left_.offsets));
        ends_ = make_leaf(scan(call, Op::add, Type::i64, of_rows));
    }

    CsrArrays run() const {
        const std::int64_t budget = products_in_a_band();
        const View offsets = empty_csr(call_, type_, left_.rows)[0];
        std::vector<Expr> columns, values;
        std::int64_t entries = 0;
        for (std::int64_t first = 0, products = 0; first < left_.rows;) {
            const Term fitting =
                make_leaf(search_sorted(call_, ends_, integer(products + budget), true));
            const std::int64_t end = std::max(call_.read_integer(fitting), first + 1);
            const std::int64_t before = std::exchange(products, call_.integer_at(ends_, end - 1));
            const CsrArrays part = multiply_band(first, end, products - before);
            if (end - first == left_.rows) return part;
            sparse_extent(call_, static_cast<std::uint64_t>(entries + part[1].shape.size),
                          "entries");
            assign(offsets.part(first, end - first + 1), *(Term(make_leaf(part[0])) + entries),
                   true);
            columns.push_back(make_leaf(part[1]));
            values.push_back(make_leaf(part[2]));
            entries += part[1].shape.size;
            first = end;
        }
        const View all_columns = concat(call_, Type::i32, std::exchange(columns, {}));
        return {offsets, all_columns, concat(call_, type_, values)};
    }

private:
    /// The CPU's stay near its caches. cuSPARSE takes some tens of bytes for each.
    std::int64_t products_in_a_band() const {
        if (is_on_host_) return 1 << 20;
        return std::min<std::int64_t>(1 << 26,
                                      static_cast<std::int64_t>(call_.device.free_bytes() / 128));
    }

    /// How many entries those rows of the right factor have.
    Term partners(const Term& rows) const {
        return Term(make_gather(right_.offsets, rows + 1, true)) -
               make_gather(right_.offsets, rows, true);
    }

    CsrArrays multiply_band(std::int64_t first, std::int64_t end, std::int64_t products) const {
        const std::int64_t rows = end - first;
        if (products == 0) return empty_csr(call_, type_, rows);
        const std::int64_t start = call_.integer_at(left_.offsets, first);
        const std::int64_t count = call_.integer_at(left_.offsets, end) - start;
        const Csr band{rows, left_.cols, Term(part_of(left_.offsets, first, rows + 1)) - start,
                       part_of(left_.columns, start, count), part_of(left_.values, start, count)};
        const Csr stored = aligned_csr(call_, band, type_);
        return is_on_host_ ? by_sorting(stored, products) : by_library(stored, products);
    }

    /// Lists every product as a triplet.
    CsrArrays by_sorting(const Csr& band, std::int64_t products) const {
        const Expr ends = make_leaf(scan(call_, Op::add, Type::i32, partners(band.columns)));
        const Expr source = make_leaf(segment_numbers(call_, Type::i32, ends, products));
        const auto repeated = [&](Expr of_entries) -> Term {
            return make_gather(call_.in_memory(std::move(of_entries)), source, true);
        };
        const Term stops = make_gather(right_.offsets, Term(band.columns) + 1, true);
        const Term partner = repeated(stops - ends) + make_position(Type::i32, products);
        return compressed(call_, type_, Shape::matrix(band.rows, right_.cols),
                          {repeated(rows_of_entries(call_, band)),
                           make_gather(right_.columns, partner, true),
                           repeated(band.values) * make_gather(right_.values, partner, true)});
    }

    CsrArrays by_library(const Csr& band, std::int64_t products) const {
        CsrArrays made{call_.allocate(Type::i32, band.rows + 1)};
        Command command(call_.device);
        // An allocation is ordered as a write, so these two need not be on the command's list.
        const std::function allocate = [&](std::int64_t count) {
            made[1] = call_.allocate(Type::i32, count);
            made[2] = call_.allocate(type_, count);
            return SparseSparseJob::Entries{reinterpret_cast<std::int32_t*>(made[1].address()),
                                            made[2].address()};
        };
        command.run(
            {SparseSparseJob{type_, read_sparse(command, band), read_sparse(command, right_),
                             command.write<std::int32_t>(made[0]), &allocate, products}});
        return made;
    }

    const Call& call_;
    Csr left_, right_;
    Type type_;
    bool is_on_host_;
    Expr ends_; ///< the number of products up to the end of each row
};

} // namespace

View sparse_times_dense(const Call& call, Type type, Csr left, Expr right) {
    require_inner_match(call, left, right->shape);
    const bool is_vector = right->shape.rank == 1;
    const std::int64_t width = is_vector ? 1 : right->shape.cols;
    const Shape shape = is_vector ? Shape::vector(left.rows)
                                  : Shape::checked_matrix("gpu::matmul", left.rows, width);
    if (shape.size == 0 || left.entries() == 0) return call.zeros(type, shape);
    left = aligned_csr(call, checked(call, std::move(left)), type);
    right = aligned_leaf(call, std::move(right), type);
    if (is_vector && has_short_rows(call, left)) {
        const Term terms = Term(left.values) * make_gather(right, left.columns, true);
        return segment_reduce(call, Op::add, type, terms, left.offsets);
    }
    const bool suits_thin = is_thin(call, left, width * size_of(type));
    View out = View::allocate(call.device, type, shape);
    Command command(call.device);
    command.run({SparseDenseJob{type, read_sparse(command, left), command.read(right),
                                command.write(out), width, shape.size, suits_thin}});
    return out;
}

CsrArrays sparse_times_sparse(const Call& call, Type type, Csr left, Csr right) {
    require_inner_match(call, left, right.shape());
    if (left.entries() == 0 || right.entries() == 0) return empty_csr(call, type, left.rows);
    const std::int64_t cols = right.cols;
    const BandedProduct product(call, aligned_csr(call, checked(call, std::move(left)), type),
                                aligned_csr(call, checked(call, std::move(right)), type));
    return vouched_for(call, product.run(), cols);
}

} // namespace gpuvec
