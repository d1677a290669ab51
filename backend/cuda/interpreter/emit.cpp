#include "cuda/interpreter/emit.hpp"

#include "base/arena.hpp"
#include "base/error.hpp"
#include "cuda/common/reciprocal.hpp"
#include "cuda/interpreter/opcodes.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <utility>

namespace gpuvec::cuda {
namespace {

constexpr std::uint32_t nothing = no_step;
constexpr Handler carrier{Action::data, {}, Type::u32};

/// Whether two steps touch neighbours that one access can move.
bool are_pair(const Step& first, const Step& second) {
    const auto bytes = static_cast<std::uint64_t>(size_of(first.type));
    return first.touches_memory() && first.stride == 2 && !first.is_pitched() && bytes >= 4 &&
           first.bits % (2 * bytes) == 0 && second.kind == first.kind &&
           second.type == first.type && second.stride == 2 && !second.is_pitched() &&
           second.bits == first.bits + bytes;
}

class Assembler {
public:
    Assembler(const Plan& plan, Reach reach, Assembly& out, Arena& arena)
        : steps_(plan.steps), fault_(plan.fault), tiling_(reach.tiling),
          has_pairs_(reach.has_pairs), capacity_(reach.capacity), out_(out), records_(&arena),
          record_users_(&arena), last_use_(last_uses(plan, &arena)),
          slot_(steps_.size(), nothing, &arena) {
        out_.length = 0;
        out_.tiles_2d = 0;
        out_.slots = out_.stages =
            steps_.back().kind == Kind::stage ? static_cast<int>(steps_.back().bits) + 1 : 0;
        for (int slot = 0; slot < out_.stages; ++slot) busy_slots_.set(slot);
        out_.variant = Variant::lean;
        out_.program.header = {};
    }

    void add_steps() {
        for (std::uint32_t index = 0; index < steps_.size() && out_.length <= capacity_; ++index) {
            const Step& step = steps_[index];
            if (step.is_source()) continue; // fetched where it is read
            keep_a_if_needed(index);
            if (step.controls_loop()) control(index);
            else if (step.is_computed()) operate(index);
            else if (has_pairs_ && index + 2 == steps_.size() && are_pair(steps_.back(), step))
                return store_pair(steps_.back(), step);
            else store(step);
            for (const std::uint32_t operand : step.reads())
                if (last_use_[operand] == index) free_slot(std::exchange(slot_[operand], nothing));
        }
    }

    void add_epilogue(Handler epilogue) {
        emit(epilogue);
        out_.length += epilogue_room;
    }

    /// They follow the stop.
    void add_records() {
        if (!records_.empty() && out_.stages == 0) ++out_.length;
        out_.first_record = out_.length;
        out_.length += static_cast<int>(records_.size());
        if (out_.length >= capacity_) return;
        std::ranges::copy(records_, out_.program.code + out_.first_record);
        for (const int index : record_users_)
            out_.program.code[index].argument += out_.first_record;
        if (!records_.empty())
            std::fill(out_.sources.begin() + out_.first_record - 1,
                      out_.sources.begin() + out_.length, nothing);
    }

private:
    /// The index of a record among the records, for the next instruction. Equal ones are shared.
    template <class Record> std::int64_t record(const Record& wanted) {
        constexpr std::size_t size = sizeof(Record) / sizeof(Instruction);
        const auto words = std::bit_cast<std::array<Instruction, size>>(wanted);
        record_users_.push_back(out_.length);
        std::size_t index = 0;
        while (index < records_.size() &&
               std::memcmp(&records_[index], words.data(), sizeof words) != 0)
            index += size;
        if (index == records_.size()) records_.insert(records_.end(), words.begin(), words.end());
        return static_cast<std::int64_t>(index);
    }

    void emit(Handler handler, std::int64_t argument = 0, std::uint64_t value = 0,
              std::uint32_t source = nothing) {
        const Opcode& opcode = opcode_of(handler);
        out_.variant = std::max(out_.variant, opcode.variant);
        if (out_.length < capacity_) {
            out_.set_opcode(out_.length, opcode.value);
            out_.program.code[out_.length] = {stop_opcode, static_cast<std::uint32_t>(argument),
                                              value};
            out_.sources[out_.length] = source;
        }
        ++out_.length;
    }

    /// An instruction whose value is the address or constant of `step`.
    void emit_with(Handler handler, const Step& step, std::int64_t argument = 0) {
        emit(handler, argument, step.bits, static_cast<std::uint32_t>(&step - steps_.data()));
    }

    std::uint32_t take_slot() {
        int slot = 0;
        while (slot < max_slots && busy_slots_[slot]) ++slot;
        if (slot < max_slots) busy_slots_.set(slot);
        out_.slots = std::max(out_.slots, slot + 1);
        return static_cast<std::uint32_t>(slot);
    }

    std::uint32_t save(Form from) {
        const std::uint32_t slot = take_slot();
        emit({Action::save, {}, Type::u32, from}, 0, slot);
        return slot;
    }

    /// If the input is one of a pair, both go to slots now.
    void load_if_paired(std::uint32_t index) {
        for (std::uint32_t other = 0; other < steps_.size() && slot_[index] == nothing; ++other) {
            const bool is_first = are_pair(steps_[index], steps_[other]);
            if ((!is_first && !are_pair(steps_[other], steps_[index])) || slot_[other] != nothing)
                continue;
            const std::uint32_t first = is_first ? index : other;
            const std::uint32_t second = is_first ? other : index;
            slot_[first] = take_slot();
            slot_[second] = take_slot();
            emit_with({Action::load_pair, {}, steps_[first].type}, steps_[first],
                      slot_[first] | slot_[second] << 8);
        }
    }

    void store_pair(const Step& first, const Step& second) {
        fetch_pair(first.operands[0], second.operands[0]);
        emit_with({Action::store_pair, {}, first.type}, first);
    }

    void free_slot(std::uint32_t slot) {
        if (slot < max_slots) busy_slots_.reset(slot);
    }

    /// Whether a register that holds this step has the only copy of a computed value.
    bool is_unsaved(std::uint32_t index) const {
        return index != nothing && steps_[index].is_computed() && slot_[index] == nothing;
    }

    /// Saves A's value before the step at `index` overwrites it, if it will be needed again.
    void keep_a_if_needed(std::uint32_t index) {
        if (!is_unsaved(a_)) return;
        const Step& step = steps_[index];
        if (!step.is_computed() && !step.controls_loop() && step.operands[0] == a_) return;
        const bool needs_slot = step.arity == 3 && step.operands[2] == a_;
        if (!needs_slot && last_use_[a_] <= index) return;
        if (!needs_slot && can_wait_in_b(index)) fetch(Form::b, a_);
        else slot_[a_] = save(Form::a);
    }

    /// Whether A's value is next needed by a binary step, and the steps until then leave B alone.
    /// One copy then replaces a save and a restore.
    bool can_wait_in_b(std::uint32_t index) const {
        if (b_ != a_ && is_unsaved(b_) && last_use_[b_] >= index) return false;
        const Step& user = steps_[last_use_[a_]];
        if (user.arity != 2 || user.controls_loop() || user.operands[0] == user.operands[1] ||
            has_constant_form(user))
            return false;
        if (user.operands[0] == a_ && !opcode_of(reversed(user, Form::ab, Form::ba)).exists)
            return false;
        return std::ranges::none_of(
            steps_.subspan(index, last_use_[a_] - index), [this](const Step& step) {
                const bool uses_b =
                    step.arity == 3 || (step.arity == 2 && !has_constant_form(step));
                return uses_b || step.controls_loop() || std::ranges::count(step.reads(), a_) > 0;
            });
    }

    bool has_constant_form(const Step& step) const {
        const auto is_constant = [this](std::uint32_t operand) {
            return steps_[operand].kind == Kind::constant;
        };
        return std::ranges::any_of(step.reads(), is_constant) &&
               opcode_of({Action::operate, step.op, step.type, Form::ak}).exists;
    }

    void access(Action action, const Step& step, Form target) {
        const bool loads = action == Action::load;
        if (tiling_ && step.streams())
            return emit({loads ? Action::load_2d : Action::store_2d, {}, step.type, target},
                        record(tiling_->steps_of(step)), tiling_->start_of(step));
        if (step.is_pitched())
            return emit_with(
                {loads ? Action::load_rows : Action::store_rows, {}, step.type, target}, step,
                record(rows_of(step)));
        const bool is_strided = step.streams() && step.stride != 1;
        if (is_strided) emit(carrier, 0, static_cast<std::uint64_t>(step.stride));
        emit_with({action, {}, step.type, target}, step,
                  static_cast<int>(is_strided ? AccessMode::strided : AccessMode::plain));
    }

    void fetch(Form target, std::uint32_t index) {
        std::uint32_t& held = target == Form::a ? a_ : b_;
        if (held == index) return;
        const Step& step = steps_[index];
        if (has_pairs_ && step.kind == Kind::input) load_if_paired(index);
        if (target == Form::b && a_ == index) emit({Action::copy, {}, Type::u32, target});
        else if (is_unsaved(index)) fail(GPUVEC_INTERNAL, "assembling a program: a value was lost");
        else if (slot_[index] != nothing)
            emit({Action::restore, {}, Type::u32, target}, 0, slot_[index]);
        else if (step.kind == Kind::constant)
            emit_with({Action::constant, {}, Type::u32, target}, step);
        else if (step.kind == Kind::position && tiling_)
            emit({Action::position_2d, {}, kernel_type(Op::add, step.type), target},
                 record(tiling_->steps_of(step)), tiling_->start_of(step));
        else if (step.kind == Kind::position)
            emit({Action::position, {}, kernel_type(Op::add, step.type), target});
        else access(step.streams() ? Action::load : Action::broadcast, step, target);
        held = index;
    }

    void store(const Step& step) {
        fetch(Form::a, step.operands[0]);
        if (step.kind != Kind::stage) return access(Action::store, step, Form::a);
        emit({tiling_ ? Action::stage_2d : Action::stage, {}, Type::u32}, 0, step.bits);
        // A constant gets here with no instruction that knows its size.
        if (size_of(step.type) == 8) out_.variant = std::max(out_.variant, Variant::wide);
    }

    /// No register is taken to hold anything where a jump may arrive.
    void control(std::uint32_t index) {
        const Step& step = steps_[index];
        const std::uint32_t first = step.operands[0];
        if (step.kind == Kind::loop) {
            emit({Action::constant, {}, Type::u32});
            slot_[index] = save(Form::a);
            loop_starts_.push_back(out_.length);
        } else if (step.kind == Kind::repeat) {
            emit({Action::repeat, {}, Type::u32}, loop_starts_.back(),
                 steps_[first].bits << 32 | slot_[first]);
            loop_starts_.pop_back();
            if (step.arity == 2) {
                out_.program.code[std::min(tests_.back(), capacity_ - 1)].argument =
                    static_cast<std::uint32_t>(out_.length);
                tests_.pop_back();
            }
            for (std::uint32_t earlier = 0; earlier < index; ++earlier)
                if (last_use_[earlier] == index) free_slot(std::exchange(slot_[earlier], nothing));
        } else {
            fetch(Form::a, first);
            if (step.kind == Kind::variable) {
                slot_[index] = save(Form::a);
            } else if (step.kind == Kind::update) {
                emit({Action::save, {}, Type::u32}, 0, slot_[step.operands[1]]);
            } else {
                tests_.push_back(out_.length);
                emit({Action::test, {}, Type::u32});
            }
            return;
        }
        a_ = b_ = nothing;
    }

    void gather(const Step& step) {
        const Step& size = steps_[step.operands[1]];
        fetch(Form::a, step.operands[0]);
        emit(carrier, 0, reinterpret_cast<std::uintptr_t>(fault_), Assembly::from_fault);
        emit_with(carrier, size);
        emit(carrier, 0, static_cast<std::uint64_t>(step.stride));
        emit_with({size.type == Type::u64 ? Action::far_gather : Action::gather, {}, step.type},
                  step);
    }

    void operate(std::uint32_t index) {
        const Step& step = steps_[index];
        if (step.kind == Kind::gather) {
            gather(step);
        } else if (step.kind == Kind::copy) {
            fetch(Form::a, step.operands[0]);
        } else if (step.kind == Kind::random && tiling_) {
            emit({Action::position_2d, {}, Type::u64}, record(tiling_->steps_of(step)),
                 steps_[step.operands[0]].bits + tiling_->start_of(step));
            emit_with({Action::operate, draw_of(step.type), Type::u64, Form::ak}, step);
        } else if (step.kind == Kind::random) {
            emit_with(carrier, steps_[step.operands[0]]);
            emit_with({Action::random, {}, step.type}, step);
        } else if (step.arity == 1) {
            fetch(Form::a, step.operands[0]);
            emit({Action::operate, step.op, step.type, Form::a});
        } else if (step.arity == 3) {
            ternary(step);
        } else if (!binary_with_constant(step)) {
            binary(step);
        }
        a_ = index;
    }

    /// The handler for the step's second operand in A: `forward` itself if the step commutes.
    static Handler reversed(const Step& step, Form forward, Form backward) {
        return {Action::operate, step.op, step.type,
                commutes(step.op, step.type) ? forward : backward};
    }

    bool binary_with_constant(const Step& step) {
        const bool on_right = steps_[step.operands[1]].kind == Kind::constant;
        const Step& constant = steps_[step.operands[on_right ? 1 : 0]];
        if (constant.kind != Kind::constant) return false;
        if (on_right && divide_by_constant(step, constant.bits)) return true;
        const Handler handler = on_right ? Handler{Action::operate, step.op, step.type, Form::ak}
                                         : reversed(step, Form::ak, Form::ka);
        if (!opcode_of(handler).exists) return false;
        fetch(Form::a, step.operands[on_right ? 0 : 1]);
        emit_with(handler, constant);
        return true;
    }

    bool divide_by_constant(const Step& step, std::uint64_t divisor) {
        const Handler handler{Action::divide, step.op, step.type, Form::ak};
        if (!is_one_of(step.op, Op::divide, Op::modulo) || !opcode_of(handler).exists) return false;
        if (divisor < 2 || divisor > range_of(step.type).highest) return false;
        const Reciprocal reciprocal(static_cast<std::uint32_t>(divisor), is_signed(step.type));
        fetch(Form::a, step.operands[0]);
        emit(handler, reciprocal.shift, divisor << 32 | reciprocal.multiplier);
        return true;
    }

    void binary(const Step& step) {
        auto [left, right, unused] = step.operands;
        Handler handler{Action::operate, step.op, step.type, Form::ab};
        if (const Handler other = reversed(step, Form::ab, Form::ba);
            (b_ == left || (a_ == right && a_ != left)) && b_ != right && opcode_of(other).exists) {
            handler = other;
            std::swap(left, right);
        }
        fetch_pair(left, right);
        if (step.op != Op::add || !join_to_scaling(step.type)) emit(handler);
    }

    /// If the last instruction multiplies by a constant, makes it add B as well.
    bool join_to_scaling(Type compute_type) {
        if (out_.length == 0 || out_.length > capacity_) return false;
        const int last = out_.length - 1;
        if (out_.opcode_at(last) !=
            opcode_of({Action::operate, Op::multiply, compute_type, Form::ak}).value)
            return false;
        out_.set_opcode(last,
                        opcode_of({Action::scale_and_add, {}, compute_type, Form::abk}).value);
        return true;
    }

    void fetch_pair(std::uint32_t for_a, std::uint32_t for_b) {
        if (for_a == for_b) fetch(Form::a, for_a);
        fetch(Form::b, for_b);
        fetch(Form::a, for_a);
    }

    void ternary(const Step& step) {
        const auto [first, second, third] = step.operands;
        if (steps_[third].kind == Kind::constant) {
            fetch_pair(first, second);
            return emit_with({Action::operate, step.op, step.type, Form::abk}, steps_[third]);
        }
        if (has_pairs_ && steps_[third].kind == Kind::input) load_if_paired(third);
        const bool borrows_slot = slot_[third] == nothing;
        if (borrows_slot) fetch(Form::b, third);
        const std::uint32_t slot = borrows_slot ? save(Form::b) : slot_[third];
        fetch_pair(first, second);
        emit({Action::operate, step.op, step.type, Form::abs}, 0, slot);
        if (borrows_slot) free_slot(slot);
    }

    std::span<const Step> steps_;
    Fault* fault_;
    const Tiler2D* tiling_; ///< null if the tiles are spans
    bool has_pairs_;
    int capacity_;
    Assembly& out_;
    std::pmr::vector<Instruction> records_;
    std::pmr::vector<int> record_users_;
    std::pmr::vector<std::uint32_t> last_use_;
    std::pmr::vector<std::uint32_t> slot_;
    std::bitset<max_slots> busy_slots_;
    std::vector<int> loop_starts_, tests_; ///< the indices of those of the open loops
    std::uint32_t a_ = nothing;            ///< the steps whose values the registers hold
    std::uint32_t b_ = nothing;
};

} // namespace

bool add_code(const Plan& plan, const Limits& limits, Reach reach, Handler epilogue,
              Assembly& assembly) {
    Arena arena;
    Assembler assembler(plan, reach, assembly, arena);
    assembler.add_steps();
    if (assembly.stages > 0) assembler.add_epilogue(epilogue);
    assembler.add_records();
    return assembly.length < (reach.tiling ? tiling_index : reach.capacity) &&
           assembly.slots <= slots_of(assembly.variant, limits);
}

} // namespace gpuvec::cuda
