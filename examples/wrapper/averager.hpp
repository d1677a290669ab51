// The running mean of frames of one size.
#pragma once

#include <memory>
#include <vector>

#if !defined(_WIN32)
#define AVERAGER_API __attribute__((visibility("default")))
#elif defined(AVERAGER_BUILDING)
#define AVERAGER_API __declspec(dllexport)
#else
#define AVERAGER_API __declspec(dllimport)
#endif

/// Members throw std::runtime_error.
class AVERAGER_API Averager {
public:
    explicit Averager(std::size_t frame_size);
    ~Averager();

    void add(const std::vector<float>& frame);
    std::vector<float> mean() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};
