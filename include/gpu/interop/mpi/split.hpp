// Which rank has which rows, and the ways in which rows move, for arrays of any type and rank.
#pragma once

#include <gpu/interop/mpi/team.hpp>

namespace gpu::detail {

/// "4 x 5"
template <int Rank> std::string extents_as_text(const shape<Rank>& extents) {
    std::string text = std::to_string(extents[0]);
    for (int axis = 1; axis < Rank; ++axis) text += " x " + std::to_string(extents[axis]);
    return text;
}

/// As C names it.
inline std::string type_as_text(std::int32_t type) {
#define GPUVEC_NAME(name, number) \
    if (type == (number)) return "GPUVEC_" #name;
    GPUVEC_TYPES(GPUVEC_NAME)
    GPUVEC_COMPLEX_TYPES(GPUVEC_NAME)
    GPUVEC_HALF_TYPES(GPUVEC_NAME)
#undef GPUVEC_NAME
    return {};
}

template <int Rank> shape<Rank> with_rows(shape<Rank> extents, std::size_t rows) {
    extents.data()[0] = rows;
    return extents;
}

/// The first ranks have one row more, so those that have none come last.
struct split {
    std::size_t rows_of(int rank) const { return first_of(rank + 1) - first_of(rank); }
    std::size_t first_of(int rank) const {
        const auto before = static_cast<std::size_t>(rank);
        return before * (rows / parts()) + (std::min)(before, rows % parts());
    }
    range range_of(int rank) const { return {first_of(rank), first_of(rank + 1)}; }

    int rank() const { return ranks ? ranks->rank : 0; }
    std::size_t parts() const { return ranks ? static_cast<std::size_t>(ranks->size) : 1; }
    /// How many ranks have rows.
    int holders() const { return static_cast<int>((std::min)(rows, parts())); }
    std::size_t own_rows() const { return rows_of(rank()); }
    std::size_t own_first() const { return first_of(rank()); }

    void require_ranks(const char* name) const {
        if (!ranks)
            throw error(errc::invalid_argument,
                        std::string(name) + ": the sharded array was made empty or moved from");
    }

    /// The collective call `name`, on such an array. `details` must be the same on every rank.
    template <class T, int Rank>
    void together(const char* name, const shape<Rank>& extents, const std::string& details,
                  const std::function<void()>& body) const {
        require_ranks(name);
        if (parts() == 1) return ranks->together(name, body); // nobody compares the rest
        std::string call = name + (" of " + extents_as_text(extents)) + " elements of type " +
                           type_as_text(type_number<T>) + details;
        if (device_number > 0) call += " on its device number " + std::to_string(device_number);
        if (array_number > 0) call += ", from array number " + std::to_string(array_number);
        if (copies > 0) call += " by way of copy " + std::to_string(copies);
        ranks->together(std::move(call), body);
    }

    void require_root(const char* name, int root) const {
        if (root < 0 || root >= ranks->size)
            throw error(errc::invalid_argument, name +
                                                    (": there is no rank " + std::to_string(root)) +
                                                    " among " + std::to_string(ranks->size));
    }

    std::shared_ptr<team> ranks;
    channel* link = nullptr; ///< only for use within `together`
    std::size_t device_number = 0, rows = 0;
    /// These tell arrays of one shape apart, as when one rank has missed a swap. A copy takes no
    /// number of its own, since making one is not collective.
    std::size_t array_number = 0, copies = 0;
};

/// Given the first of some of a rank's own rows, and their end.
using row_work = std::function<void(std::size_t, std::size_t)>;

/// `stored` has `halo` rows before and after the rank's own.
template <class View>
void exchange_halos(const split& over, View& stored, std::size_t halo, bool is_periodic,
                    const row_work& work) {
    const int rank = over.rank(), holders = over.holders();
    const std::size_t rows = over.own_rows();
    const bool has_above = rows > 0 && (is_periodic || rank > 0);
    const bool has_below = rows > 0 && (is_periodic || rank + 1 < holders);
    const int above = rank > 0 ? rank - 1 : holders - 1, below = rank + 1 < holders ? rank + 1 : 0;

    // In this order they also match where one rank is both neighbours.
    parcels all;
    if (has_above) all.send(above, stored, halo, halo);
    if (has_below) all.receive(below, stored, halo + rows, halo);
    if (has_below) all.send(below, stored, rows, halo);
    if (has_above) all.receive(above, stored, 0, halo);

    const auto work_on = [&work](std::size_t from, std::size_t to) {
        if (work && from < to) work(from, to);
    };
    std::size_t first = has_above ? halo : 0, last = has_below ? rows - halo : rows;
    if (first >= last) first = last = 0;
    over.link->pass(std::move(all), [&] { work_on(first, last); });
    work_on(0, first);
    work_on(last, rows);
}

/// Fills `all` on every rank with the `own` rows of each.
template <class Own, class All> void gather_to_all(const split& over, const Own& own, All& all) {
    parcels each;
    if (over.rows % over.parts() == 0 && own.size() <= std::size_t{1} << 26) {
        each.send(parcels::everyone, own, 0, over.own_rows());
        each.receive(parcels::everyone, all, 0, over.rows);
    } else {
        for (int rank = 0; rank < over.ranks->size; ++rank) {
            each.send(rank, own, 0, over.own_rows());
            each.receive(rank, all, over.first_of(rank), over.rows_of(rank));
        }
    }
    over.link->pass(std::move(each));
}

} // namespace gpu::detail
