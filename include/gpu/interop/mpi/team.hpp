// What the arrays of one communicator share. The communicator keeps it as an attribute.
#pragma once

#include <gpu/interop/mpi/channel.hpp>

#include <mutex>

namespace gpu::detail {

class team : public agreement {
public:
    /// Collective the first time.
    static std::shared_ptr<team> of(MPI_Comm given) {
        require_usable(given);
        void* kept = nullptr;
        int is_found = 0;
        MPI_Comm_get_attr(given, known().key, static_cast<void*>(&kept), &is_found);
        if (is_found == 0) {
            kept = new std::shared_ptr<team>(std::make_shared<team>(given));
            MPI_Comm_set_attr(given, known().key, kept);
        }
        return *static_cast<std::shared_ptr<team>*>(kept);
    }

    explicit team(MPI_Comm given) : agreement(given) {
        const std::lock_guard lock(known().mutex);
        known().open.push_back(this);
    }
    team(const team&) = delete;
    team& operator=(const team&) = delete;
    ~team() {
        if (comm != MPI_COMM_NULL) close({this});
    }

    /// The devices are numbered as they are first used, so the ranks can compare their choices.
    std::size_t number_for(const device& own) const {
        std::size_t number = 0;
        while (number < channels_.size() && channels_[number]->device != own) ++number;
        return number;
    }

    /// Within `together`, once the ranks agree on the number.
    channel& channel_for(const device& own) {
        const std::size_t number = number_for(own);
        if (number == channels_.size()) channels_.push_back(std::make_unique<channel>(*this, own));
        return *channels_[number];
    }

    /// Likewise, once they agree to make an array.
    std::size_t next_array_number() { return ++arrays_; }

private:
    struct registry {
        registry() {
            const auto forget = [](MPI_Comm, int, void* kept, void*) {
                delete static_cast<std::shared_ptr<team>*>(kept);
                return MPI_SUCCESS;
            };
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, nullptr);

            // MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF.
            const auto close_all = [](MPI_Comm, int, void*, void*) {
                close(std::vector(known().open));
                return MPI_SUCCESS;
            };
            int hook = MPI_KEYVAL_INVALID;
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &hook, nullptr);
            MPI_Comm_set_attr(MPI_COMM_SELF, hook, nullptr);
        }

        int key = MPI_KEYVAL_INVALID;
        std::mutex mutex;
        std::vector<team*> open;
    };

    /// Never destroyed, since MPI_Finalize may be called as the program exits.
    static registry& known() {
        static auto* const only = new registry;
        return *only;
    }

    static void require_usable(MPI_Comm given) {
        int has_begun = 0, has_ended = 0, joins_two_groups = 0;
        MPI_Initialized(&has_begun);
        MPI_Finalized(&has_ended);
        const auto require = [](bool holds, const std::string& otherwise) {
            if (!holds) throw error(errc::invalid_argument, "gpu::sharded: " + otherwise);
        };
        require(has_begun != 0, "call MPI_Init first");
        require(has_ended == 0, "MPI_Finalize has been called");
        require(given != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");
        MPI_Comm_test_inter(given, &joins_two_groups);
        require(joins_two_groups == 0, "an intercommunicator will not do; see MPI_Intercomm_merge");
    }

    static void close(const std::vector<team*>& all) {
        for (const team* each : all)
            for (const auto& link : each->channels_) link->drain();
        leave({all.begin(), all.end()});
        for (team* each : all) {
            each->channels_.clear();
            MPI_Comm_free(&each->comm);
            const std::lock_guard lock(known().mutex);
            std::erase(known().open, each);
        }
    }

    std::vector<std::unique_ptr<channel>> channels_;
    std::size_t arrays_ = 0;
};

} // namespace gpu::detail
