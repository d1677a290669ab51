// The GPU's version of each job. Each only queues its work, and the context must be current.
#pragma once

#include "cuda/runtime/queue.hpp"
#include "ir/jobs.hpp"
#include "ir/library_jobs.hpp"

namespace gpuvec {
// Their headers would add seconds to every file that nvcc compiles.
struct SparseDenseJob;
struct SparseSparseJob;
struct TracedJob;
} // namespace gpuvec

namespace gpuvec::cuda {

void reduce(const ReduceJob& job, const Lines& lines, const Queue& queue);
void reduce(const ReduceJob& job, const Partials& partials, const Queue& queue);
void reduce(const ReduceJob& job, const Segments& segments, const Queue& queue);
void reduce(const ReduceJob& job, const Labels& labels, const Queue& queue);
void reduce(const ReduceJob& job, const KeyRuns& runs, const Queue& queue);
inline void run(const ReduceJob& job, const Queue& queue) {
    std::visit([&](const auto& domain) { reduce(job, domain, queue); }, job.domain);
}

void run(const SiblingsJob& job, const Queue& queue);
void run(const SelectJob& job, const Queue& queue);
void run(const TransposeJob& job, const Queue& queue);
void transpose_matrix(const TransposeJob& job, const Queue& queue);
void run(const ScanJob& job, const Queue& queue);
void scan_lines(const ScanJob& job, const Queue& queue);
void run(const SortJob& job, const Queue& queue);
void run(const RowSortJob& job, const Queue& queue);
void find_first_few(const RowSortJob& job, const Queue& queue);
void run(const NthJob& job, const Queue& queue);
void run(const SearchJob& job, const Queue& queue);
void run(const MergeJob& job, const Queue& queue);
void run(const SetJob& job, const Queue& queue);
void run(const ScatterJob& job, const Queue& queue);
void run(const LeaderJob& job, const Queue& queue);
void run(const CountJob& job, const Queue& queue);
void run(const TracedJob& job, const Queue& queue);

/// Of `count` matrices, `step` bytes apart.
struct AddressTable {
    const std::byte** out;
    const std::byte* first;
    std::int64_t step, count;
};
void fill(const AddressTable& table, const Queue& queue);

inline constexpr int max_substituted_side = 1024;
/// For pivots of int32. It reads the factors again for each right side.
void substitute_each(const LuSolveJob& job, const Queue& queue);

// In the files named for NVIDIA's libraries.
void run(const SparseDenseJob& job, const Queue& queue);
void run(const SparseSparseJob& job, const Queue& queue);
void run(const FourierJob& job, const Queue& queue);
void run(const MultiplyJob& job, const Queue& queue);
void run(const LuJob& job, const Queue& queue);
void run(const LuSolveJob& job, const Queue& queue);
void run(const TriangularJob& job, const Queue& queue);
void run(const CholeskyJob& job, const Queue& queue);
void run(const QrJob& job, const Queue& queue);
void run(const ReflectJob& job, const Queue& queue);
void run(const EighJob& job, const Queue& queue);
void run(const EigJob& job, const Queue& queue);
void run(const SvdJob& job, const Queue& queue);

} // namespace gpuvec::cuda
