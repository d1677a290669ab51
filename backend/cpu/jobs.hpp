// The CPU's version of each job. Each has finished when it returns.
#pragma once

#include "core/any_job.hpp"
#include "cpu/schedule.hpp"

namespace gpuvec::cpu {

void run(const ReduceJob& job, const Host& host);
void run(const CombineJob& job, const Host& host);
void run(const SelectJob& job, const Host& host);
void run(const SegmentJob& job, const Host& host);
void run(const ScanJob& job, const Host& host);
void run(const RunSumJob& job, const Host& host);
void run(const SortJob& job, const Host& host);
void run(const SearchJob& job, const Host& host);
void run(const MergeJob& job, const Host& host);
void run(const ScatterJob& job, const Host& host);
void run(const CountJob& job, const Host& host);

} // namespace gpuvec::cpu
