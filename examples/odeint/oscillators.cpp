// A million oscillators, each with its own frequency, integrated by Boost.Odeint on the GPU.
#include <gpu/gpu.hpp>

#include <boost/numeric/odeint/algebra/vector_space_algebra.hpp>
#include <boost/numeric/odeint/integrate/integrate_n_steps.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <iostream>

int main() {
    namespace odeint = boost::numeric::odeint;
    using State = gpu::vector<double>; // the positions, then the velocities
    constexpr int count = 1'000'000;
    const State frequency = gpu::linspace<double>(1, 2, count);

    const auto derivative = [&](const State& state, State& rate, double /*time*/) {
        rate.resize(state.size(), gpu::uninitialized);
        rate.slice(0, count) = state.slice(count, count);
        rate.slice(count, count) = -frequency * frequency * state.slice(0, count);
    };

    State state(2 * count);
    state.slice(0, count) = 1;
    // With this algebra a stage is one expression of whole states, and so one kernel.
    odeint::runge_kutta4<State, double, State, double, odeint::vector_space_algebra> stepper;
    odeint::integrate_n_steps(stepper, derivative, state, 0.0, 0.01, 100);

    const double error = gpu::max(gpu::abs(state.slice(0, count) - gpu::cos(frequency))).get();
    std::cout << "At t = 1 the largest error is " << error << '\n';
    return error < 1e-8 ? 0 : 1;
}
