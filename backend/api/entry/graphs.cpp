// C entry points: graphs.
#include "api/arguments.hpp"
#include "command/graph.hpp"
#include "exec/evaluate.hpp"
#include "platform/thread_end.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

struct OpenGraph {
    explicit OpenGraph(Recording::Purpose purpose)
        : graph(std::make_unique<Recording>(default_device(), purpose)) {}

    std::unique_ptr<Recording> graph;
    Graph::Scope scope{graph.get()};
};

/// Empty between a thread's recordings, and null before its first.
thread_local std::unique_ptr<OpenGraph>* open_graph = nullptr;

std::unique_ptr<Recording> close_graph(std::unique_ptr<OpenGraph> open) {
    quietly([&open] { Deferred::finish_recorded(*open->graph); }); // a failure spoils the graph
    return std::move(open->graph);
}

void discard_if_left_open(std::unique_ptr<OpenGraph>* open) {
    const platform::ForkGuard fork_guard;
    if (*open) {
        const std::unique_ptr<Recording> graph = close_graph(std::move(*open));
        graph->discard();
    }
    open_graph = nullptr;
    delete open;
}

gpuvec_status begin_recording(Recording::Purpose purpose) {
    return guarded([purpose] {
        require_not_recording("recording or precompiling");
        Deferred::finish_own();
        if (!open_graph) {
            open_graph = new std::unique_ptr<OpenGraph>;
            platform::at_thread_end<discard_if_left_open>(open_graph);
        }
        *open_graph = std::make_unique<OpenGraph>(purpose);
    });
}

Recording& graph_of(const gpuvec_graph* graph) {
    return *static_cast<Recording*>(entry_of(HandleKind::graph, graph, "graph").object);
}

Recording& recording_graph() {
    Recording* graph = Recording::current();
    if (!graph) fail(GPUVEC_INVALID_ARGUMENT, "gpu::graph: this thread is not recording");
    return *graph;
}

} // namespace

gpuvec_status gpuvec_graph_begin() { return begin_recording(Recording::Purpose::replaying); }

gpuvec_status gpuvec_precompile_begin() { return begin_recording(Recording::Purpose::compiling); }

gpuvec_status gpuvec_graph_end(gpuvec_graph** graph) {
    return guarded([&] {
        recording_graph();
        std::unique_ptr<Recording> recorded = close_graph(std::move(*open_graph));
        if (!graph) return recorded->discard();
        gpuvec_graph* handle = nullptr;
        try {
            // First, since the variables cannot be restored once it has ended.
            handle = as_pointer<gpuvec_graph>(open_handle(HandleKind::graph, recorded.get()));
            recorded->end();
        } catch (...) {
            if (handle) release_handle(entry_of(HandleKind::graph, handle, "graph"));
            recorded->discard();
            throw;
        }
        recorded.release(); // NOLINT(bugprone-unused-return-value): the handle has it now
        *graph = handle;
    });
}

gpuvec_status gpuvec_graph_replay(gpuvec_graph* graph) {
    return guarded([&] { graph_of(graph).replay(); });
}

gpuvec_status gpuvec_graph_precompile(gpuvec_graph* graph, int32_t* done) {
    return guarded([&] {
        require_not_recording("precompiling");
        const bool is_done = graph_of(graph).precompile();
        if (done) *done = is_done ? 1 : 0;
    });
}

gpuvec_status gpuvec_graph_destroy(gpuvec_graph* graph) {
    return guarded([&] {
        if (graph)
            delete static_cast<Recording*>(
                release_handle(entry_of(HandleKind::graph, graph, "graph")));
    });
}

uint32_t gpuvec_recording() {
    const Graph* graph = Current<Graph>::get();
    return graph ? graph->number() : 0;
}

gpuvec_status gpuvec_recording_pin(const gpuvec_operand* value, gpuvec_array** array) {
    return guarded_into(array, "array", [&] {
        Recording& recording = recording_graph();
        const Graph::Scope paused(nullptr);
        const Borrowed source(required(value, "value"));
        const Node& node = *source.node;
        Device& device = node.device ? *node.device : recording.device();
        try {
            return to_handle(node.is_graph_result ? *HeldView(node)
                                                  : evaluate(node, node.type, device),
                             Array::Role::owner);
        } catch (...) { // a wrapper's move constructor cannot pass it on
            recording.spoil(std::current_exception());
            throw;
        }
    });
}

gpuvec_status gpuvec_recording_follow(gpuvec_rng** rng, int32_t is_local) {
    return guarded_lightly([&] {
        required(required(rng, "rng"), "*rng");
        recording_graph().draws.follow(*rng, is_local != 0);
    });
}

gpuvec_status gpuvec_rng_release(gpuvec_rng* rng) {
    return guarded_lightly([&] {
        if (rng) RecordedDraws::release(rng);
    });
}

int32_t gpuvec_recording_absorb(gpuvec_array* target, const gpuvec_array* source) {
    Graph* graph = Current<Graph>::get();
    if (!graph || !target || !source) return 0;
    try {
        const CallScope scope;
        const View& to = array_of(target, "target").view();
        const View& from = array_of(source, "source").view();
        if (to.shape != from.shape || graph->memory().has_made(*to.buffer) ||
            !graph->memory().has_made(*from.buffer))
            return 0;
        assign(to, *make_leaf(from), true);
        return 1;
    } catch (...) {
        graph->spoil(std::current_exception());
        return 0;
    }
}
