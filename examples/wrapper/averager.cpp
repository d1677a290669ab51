// The only file that knows of gpuvec. The mean stays on the device between calls.
#include "averager.hpp"

#include <gpu/gpu.hpp>

struct Averager::State {
    gpu::vector<float> mean;
    int frames = 0;
};

Averager::Averager(std::size_t frame_size) : state_(std::make_unique<State>()) {
    state_->mean.resize(frame_size);
}

Averager::~Averager() = default;

void Averager::add(const std::vector<float>& frame) {
    state_->mean += (gpu::vector<float>(frame) - state_->mean) / (state_->frames + 1);
    ++state_->frames;
}

std::vector<float> Averager::mean() const { return state_->mean.to_host(); }
