// Each MISUSE line is compiled alone, and must fail with a message that contains its text.
// With none chosen the file must compile, after the macros of Qt and Windows too.
// Only the lines that use gpu::polar pay for <complex>.
#if defined(COMPLEX) || !defined(STATEMENT)
#include <complex>
#endif
#include <iostream>
#include <iterator>
#include <vector>

#define slots
#define signals public
#define emit
#define foreach(a, b) for (a : b)
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#include <gpu/gpu.hpp>
#ifndef STATEMENT
#include <gpu/fft.hpp>
#include <gpu/image.hpp>
#include <gpu/interop/dlpack.hpp>
#include <gpu/linalg.hpp>
#elif defined(COMPLEX)
#include <gpu/complex.hpp>
#endif

struct Operands {
    gpu::vector<int> ints;
    gpu::vector<float> floats;
    gpu::vector<unsigned char> bytes;
    gpu::vector<unsigned long long> sizes;
    const gpu::vector<int> fixed;
    std::vector<int> host;
    gpu::matrix<float> table;
    gpu::array<float, 3> cube;

    void use() {
        std::cout << gpu::clamp(ints + floats, 0, 1) << bytes << sizes << fixed;
        gpu::host_transform(host, [](auto x) { return gpu::minimum(x, 1); }, host);
        std::cout << gpu::amin(ints) << (gpu::max)(floats) << gpu::group_by(ints).amax(floats);
#ifdef STATEMENT
        STATEMENT;
#endif
    }
};

// clang-format off: a line that is wrapped would take those after it out of the tests
// MISUSE gpu::vector<float> v(0.5) => a size or index is an integer
// MISUSE gpu::vector<long double> v => an element must be bool
// MISUSE gpu::vector<std::vector<int>> v => an element must be bool
// MISUSE auto e = gpu::cast<long double>(ints) => an element must be bool
// MISUSE gpu::vector<int> v = floats * 2 => use gpu::cast
// MISUSE bytes = bytes + 1 => use gpu::cast
// MISUSE ints.slice(0, 1) = 0.5 => use gpu::cast
// MISUSE ints *= 0.5 => use gpu::cast
// MISUSE ints[0] *= 0.5 => use gpu::cast
// MISUSE if (ints == ints) {} => gpu::equal
// MISUSE auto e = ints + sizes => signed integer and uint64
// MISUSE auto e = gpu::minimum(ints, 10U) => a negative element may be chosen
// MISUSE auto e = gpu::where(bytes, 10U, ints) => a negative element may be chosen
// MISUSE auto e = gpu::clamp(ints, -ints, 10U) => a negative element may be chosen
// MISUSE auto e = floats % 2 => gpu::fmod
// MISUSE auto e = ~floats => needs integers
// MISUSE auto e = gpu::bit_cast<double>(floats) => differ in size
// MISUSE fixed.slice(0, 1) = 1 => is read-only
// MISUSE fixed += 1 => const, or an expression
// MISUSE gpu::host_transform(host, [](auto x) { return x * 0.5; }, host) => use gpu::cast
// MISUSE gpu::host_transform(host, [](auto) { return 1; }, host) => must return a gpu expression
// MISUSE gpu::host_transform(host, [](auto x) { return x; }, ints) => host_range
// MISUSE for (int x : ints) {} => iterate over to_host()
// MISUSE int* p = ints.data(gpu::stream()) => must live until
// MISUSE gpu::borrow(fixed.data(), 1) = 0 => is read-only
// MISUSE ints = gpu::cast<gpu::half>(floats) => use gpu::cast
// MISUSE gpu::sort(fixed) => writable
// MISUSE gpu::sort(ints + 1) => writable
// MISUSE auto e = gpu::gather(ints, floats) => must be integers
// MISUSE auto e = gpu::gather(ints, ints, gpu::boundary::skip) => wrap, clamp or fill(x)
// MISUSE gpu::scatter(ints, ints, floats) => use gpu::cast
// MISUSE gpu::scatter_add(ints, ints, 0.5) => use gpu::cast
// MISUSE floats.copy_to(host) => can lose values
// MISUSE floats.copy_to(host.data(), 3) => can lose values
// MISUSE table.copy_to(host, gpu::column_major) => can lose values
// MISUSE float* p = nullptr; table.copy_to(p, gpu::column_major) => or a pointer and size
// MISUSE ints.copy_to(host.data()) => give the size too
// MISUSE gpu::matrix<int> m(std::vector<std::vector<int>>{}) => join the rows
// MISUSE auto v = gpu::inclusive_scan(ints, [](int a, int b) { return a + b; }) => two auto parameters
// MISUSE auto v = gpu::inclusive_scan(table, std::plus<>()) => above rank 1 gpu::along(k)
// MISUSE auto v = gpu::reduce(ints, 0, [](auto a, auto b) { return a < b ? a : b; }) => any, all or where
// MISUSE auto v = gpu::reduce(ints, 0, [](auto a, auto b) { return a + 0.5 * b; }) => returns a wider type
// MISUSE auto v = gpu::reduce(floats, 0, [](auto a, auto b) { return gpu::cast<double>(a) + b; }) => returns a wider type
// MISUSE struct S { int n; }; std::cout << gpu::vector<S>() => print a member
// MISUSE auto v = gpu::recur(floats, 0, [](auto a, auto b) { return a + b; }) => start from a value of that type
// MISUSE auto v = gpu::inclusive_scan(std::tie(ints, ints), [](auto a, auto) { return std::get<0>(a); }) => one expression for each field
// MISUSE auto v = gpu::reduce(std::tie(ints, ints), 0, std::plus<>()) => one field for each operand
// MISUSE gpu::sort(ints, [](auto a, auto b) { return a - b; }) => must return one comparison
// MISUSE gpu::sort(std::tuple{ints, floats}) => use std::tie, or gpu::argsort
// MISUSE struct S { float at[3]; }; gpu::vector<S> v => an aggregate of 1 to 16 numbers
// MISUSE struct S { const char* name; int n; }; gpu::vector<S> v => an aggregate of 1 to 16 numbers
// MISUSE struct A { int a, b; }; struct S { A a; int n; }; gpu::vector<S> v => an aggregate of 1 to 16 numbers
// MISUSE struct A { int a; }; struct S : A { int n; }; gpu::vector<S> v => an aggregate of 1 to 16 numbers
// MISUSE struct S { int a : 3, b : 5; }; gpu::vector<S> v => an aggregate of 1 to 16 numbers
// MISUSE struct S { S(); int n; }; gpu::vector<S> v => an aggregate of 1 to 16
// MISUSE struct S { int n; }; gpu::vector<S> v(1); v[0].n = 1 => read-only
// MISUSE auto v = gpu::sorted(table) => gpu::per_row, per_column or along(k)
// MISUSE auto v = gpu::unique(table) => gpu::flatten a matrix
// MISUSE auto v = gpu::set_symmetric_difference(table, table) => gpu::flatten a matrix
// MISUSE auto v = gpu::load_npy<int>("v.npy") => include <gpu/npy.hpp>
// MISUSE auto v = gpu::exclusive_scan(ints, 0.5) => use gpu::cast
// MISUSE auto e = gpu::rng().uniform<int>(1) => for integers, use integers
// MISUSE gpu::vector<float> v = table * 2 => use gpu::flatten
// MISUSE floats = table => use gpu::flatten
// MISUSE gpu::matrix<float> m = floats => use gpu::reshape
// MISUSE if (table == table) {} => gpu::equal
// MISUSE auto v = gpu::sum(floats, gpu::per_row) => gpu::along(k), or for a matrix per_row
// MISUSE auto v = gpu::variance(floats, gpu::per_row) => no matching function
// MISUSE floats = gpu::polar(1, floats) => use gpu::cast
// MISUSE auto e = gpu::cast<float>(gpu::polar(1, floats)) => would drop the imaginary parts
// MISUSE auto e = gpu::polar(1, floats) < 1 => needs_real_numbers
// MISUSE auto e = gpu::amax(gpu::polar(1, floats)) => have no order
// MISUSE if (ints) {} => gpu::equal, any, all or where
// MISUSE gpu::gather(ints, ints) = ints => an expression is no destination
// MISUSE table.row(gpu::argmax(ints)) = floats => an expression is no destination
// MISUSE gpu::gather(ints, ints) += 1 => const, or an expression
// MISUSE std::as_const(table).block(0, 0, 1, 1) = 0 => is read-only
// MISUSE auto x = floats[ints > 0] => use .get(), gather or select
// MISUSE auto x = table[0][1] => write m(i, j)
// MISUSE ints.push_back(1) => fill a std::vector
// MISUSE bytes = host => upload it as it is
// MISUSE auto e = (gpu::max)(floats, 0) => gpu::maximum
// MISUSE auto v = gpu::fft(floats) => include <gpu/fft.hpp>
// MISUSE auto m = gpu::matmul(table, table) => include <gpu/linalg.hpp>
// MISUSE auto e = gpu::make_complex(floats, 0) => include <gpu/complex.hpp>
// MISUSE gpu::tie(ints, floats) = {ints + 1, floats} => write std::tuple
// MISUSE gpu::host_transform(host, [](int x) { return x; }, host) => declare its parameters auto
// MISUSE auto e = gpu::loop(2, ints, [](auto x) { return x; }) => parameter for the round
// MISUSE ints = gpu::select(~(ints > 0), ints) => so never false
// MISUSE gpu::reverse(ints) => nodiscard
// MISUSE auto e = 0 < floats < 1 => write a < x && x < b
// MISUSE auto w = table.row(0); w = table.row(1) => w.assign(x) writes, w.rebind(x)
// MISUSE auto w = ints.slice(0, 1); w = fixed.slice(0, 1) => w.rebind(x)
// MISUSE auto w = table.block(0, 0, 1, 1); w = gpu::transpose(w) => w.rebind(x)
// MISUSE std::vector<gpu::view<int>> all; all.erase(all.begin()) => w.rebind(x)
// MISUSE auto first = ints[0]; first = 1 => this is a copy of the element
// MISUSE ints[0] = 2.5 => can lose values
// MISUSE gpu::vector<int> v(2, 2.5) => can lose values
// MISUSE gpu::scalar<int> s = 2.5 => can lose values
// MISUSE auto s = gpu::stddev(table, 0) => gpu::ddof(1)
// MISUSE auto s = gpu::stats(table, 1) => gpu::ddof(1)
// MISUSE auto e = cube + table => add axes with gpu::newaxis or gpu::broadcast_to
// MISUSE table = cube => the ranks must match
// MISUSE auto e = cube(0, 0, 0, gpu::whole) => more subscripts than axes
// MISUSE auto e = cube(0, 0) => an index for each axis
// MISUSE auto e = gpu::sum(table, gpu::along(0, 1, 2)) => more axes than there are
// MISUSE auto e = gpu::permute(cube, {1, 0}) => name each axis once
// MISUSE gpu::array<float, 9> a => the rank must be from
// MISUSE gpu::windows(cube, 2) = 0 => an expression is no destination
