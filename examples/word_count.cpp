// Counts the words of a text and shows the most frequent. Usage: word_count [FILE]
// A word is a run of ASCII letters, in either case.
#include <gpu/gpu.hpp>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr const char* paragraph =
    "The ferry leaves the island at six, and the baker is on the ferry with the first bread of the "
    "day. When the sea is calm the bread is still warm at the harbour. When the sea is rough the "
    "ferry is late, the bread is cold, and the baker blames the sea.";

using Counts = std::vector<std::pair<std::string, std::int64_t>>;

std::string read_file(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot open " + path);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// Each bit of the input changes about half the bits of the output.
gpu::expr<std::uint64_t> scramble(gpu::expr<std::uint64_t> bits) {
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15U;
    return bits;
}

Counts most_frequent(const std::string& text, std::size_t wanted) {
    const gpu::vector<char> bytes(text.begin(), text.end());
    const auto lower = bytes | 0x20;
    const gpu::vector<bool> is_letter = lower >= 'a' && lower <= 'z';
    const auto is_first = is_letter && !gpu::shift(is_letter, 1);
    const auto firsts = gpu::nonzero(is_first);
    const auto lasts = gpu::nonzero(is_letter && !gpu::shift(is_letter, -1));

    // A word's hash adds a term for each letter and its place. With 64 bits, two of a million
    // different words share a hash about once in 40 million texts.
    const auto place = gpu::exclusive_scan_by_key(is_letter, is_letter);
    const auto term = scramble(gpu::cast<std::uint64_t>(place * 256 + lower));
    const auto hashes = gpu::segment_sum(term * is_letter, gpu::concat(firsts, std::ssize(text)));

    const auto words = gpu::group_by(hashes);
    const auto top = gpu::top_k(words.counts(), std::min(wanted, words.size()));
    std::cout << hashes.size() << " words, " << words.size() << " different\n";

    // Each word is spelled out from its first appearance.
    const auto from = gpu::gather(words.min(firsts), top.indices).to_host();
    const auto to = gpu::gather(words.min(lasts), top.indices).to_host();
    Counts counts;
    for (std::size_t i = 0; i < from.size(); ++i) {
        std::string word(text.begin() + from[i], text.begin() + to[i] + 1);
        for (char& letter : word) letter |= 0x20;
        counts.emplace_back(word, top.values[i]);
    }
    return counts;
}

bool agrees_with_plain_loop(const std::string& text, const Counts& counts) {
    std::map<std::string, std::int64_t> seen;
    std::string word;
    for (const char byte : text + ' ') {
        const auto lower = static_cast<char>(byte | 0x20);
        if (lower >= 'a' && lower <= 'z') word += lower;
        else if (!word.empty()) ++seen[std::exchange(word, {})];
    }
    for (const auto& [top_word, count] : counts) {
        if (seen[top_word] != count) return false;
        seen.erase(top_word);
    }
    const std::int64_t least = counts.empty() ? 0 : counts.back().second;
    return std::ranges::all_of(seen, [&](const auto& other) { return other.second <= least; });
}

} // namespace

int main(int argc, char** argv) try {
    const std::string text = argc > 1 ? read_file(argv[1]) : paragraph;
    const Counts counts = most_frequent(text, 5);
    for (const auto& [word, count] : counts)
        std::cout << std::setw(8) << count << ' ' << word << '\n';
    return agrees_with_plain_loop(text, counts) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
