// Calling CUB as a peer.
#pragma once

#include "peer_stream.hpp"
#include "peers.hpp"

namespace bench {

/// `call` takes CUB's first two arguments, and so gives the size of its scratch when it has none.
template <class Call> Work queued_with_scratch(Call call) {
    std::size_t needed = 0;
    check(call(nullptr, needed));
    return [call, needed, scratch = allocate<std::byte>(needed)] {
        std::size_t bytes = needed;
        check(call(scratch.get(), bytes));
    };
}

inline Work waited(const Work& work) {
    return [work] {
        work();
        wait_for_peers();
    };
}

template <class Call> Work with_scratch(Call call) { return waited(queued_with_scratch(call)); }

} // namespace bench
