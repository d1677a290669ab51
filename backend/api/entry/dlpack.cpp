// C entry points: DLPack.
#include "api/arguments.hpp"
#include "api/entry/dlpack_types.hpp"
#include "exec/sharing.hpp"

using namespace gpuvec;
using namespace gpuvec::api;

namespace {

constexpr std::string_view importing = "gpu::from_dlpack";

dlpack::Code dlpack_code(Type type) {
    using enum dlpack::Code;
    if (type == Type::boolean) return boolean;
    if (is_integer(type)) return is_signed(type) ? signed_integer : unsigned_integer;
    return is_complex(type) ? complex : type == Type::bf16 ? bfloat : floating;
}

/// Owns a reference to the elements until the consumer calls the deleter.
class Export {
public:
    Export(const View& view, Access access) : array_(view, Array::Role::view), access_(access) {
        for (int axis = -view.shape.rank, index = 0; axis < 0; ++axis, ++index) {
            shape_[index] = view.shape[axis];
            strides_[index] = view.strides[axis];
        }
        const DeviceFacts& device = view.device().facts();
        tensor_ = {.major = dlpack::major_version,
                   .minor = 0,
                   .context = this,
                   .deleter = end,
                   .flags = access == Access::read ? dlpack::read_only_flag : 0,
                   .data = view.shape.size > 0 ? view.address() : nullptr,
                   .device_type = device.kind == GPUVEC_DEVICE_CPU ? dlpack::DeviceType::cpu
                                                                   : dlpack::DeviceType::cuda,
                   .device_index = device.index,
                   .rank = view.shape.rank,
                   .code = dlpack_code(view.type),
                   .bits = static_cast<std::uint8_t>(8 * size_of(view.type)),
                   .lanes = 1,
                   .shape = shape_.data(),
                   .strides = strides_.data(),
                   .byte_offset = 0};
    }

    dlpack::Tensor* tensor() { return &tensor_; }

private:
    /// On any thread, perhaps late in exit, and perhaps with the consumer's kernels still queued.
    static void end(dlpack::Tensor* tensor) {
        const std::unique_ptr<Export> self(static_cast<Export*>(tensor->context));
        quietly([&self] {
            const CallScope scope;
            take_back(self->array_.view(), self->access_);
        });
    }

    Array array_;
    Access access_;
    std::array<std::int64_t, max_rank> shape_{}, strides_{};
    dlpack::Tensor tensor_{};
};

void delete_tensor(void* managed) {
    auto* tensor = static_cast<dlpack::Tensor*>(managed);
    if (tensor && tensor->deleter) tensor->deleter(tensor);
}

Type type_in(const dlpack::Tensor& tensor) {
    for (std::size_t index = 1; index < type_table.size(); ++index) {
        const auto type = static_cast<Type>(index);
        if (tensor.code == dlpack_code(type) && tensor.bits == 8 * size_of(type) &&
            tensor.lanes == 1)
            return type;
    }
    fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor's type is not supported: code ",
         number(tensor.code), ", ", tensor.bits, " bits, ", tensor.lanes,
         tensor.lanes == 1 ? " lane" : " lanes", "; convert it first");
}

Device& device_in(const dlpack::Tensor& tensor) {
    switch (tensor.device_type) {
    case dlpack::DeviceType::cpu:
    case dlpack::DeviceType::pinned: return find_device(GPUVEC_DEVICE_CPU, 0);
    case dlpack::DeviceType::cuda:
    case dlpack::DeviceType::managed: return find_device(GPUVEC_DEVICE_CUDA, tensor.device_index);
    }
    fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor's device type, ",
         static_cast<std::int32_t>(tensor.device_type),
         ", is not supported; move it to the CPU or a CUDA GPU");
}

Foreign elements_in(const dlpack::Tensor& tensor) {
    const Type type = type_in(tensor);
    const Shape shape =
        checked_shape(importing, tensor.rank, reinterpret_cast<const uint64_t*>(tensor.shape));
    if (tensor.byte_offset > max_elements)
        fail(GPUVEC_LIMIT_EXCEEDED, importing, ": a byte offset of ",
             count_text(tensor.byte_offset), " is past the limit of 2^56");
    PerAxis strides = shape.dense_strides();
    for (int index = 0; tensor.strides && index < tensor.rank; ++index)
        strides.set(index - tensor.rank, tensor.strides[index]);
    return {device_in(tensor), type, shape,
            tensor.data ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr,
            strides};
}

} // namespace

gpuvec_status gpuvec_array_to_dlpack(const gpuvec_array* array, int32_t access,
                                     gpuvec_stream* stream, DLManagedTensorVersioned** tensor) {
    return guarded([&] {
        require_not_recording("gpu::to_dlpack");
        DLManagedTensorVersioned*& out = required(tensor, "tensor");
        const View& view = array_of(array).view();
        auto made = std::make_unique<Export>(view, checked_access(access));
        export_pointer(view, checked_access(access), optional_stream(stream));
        if (checked_access(access) == Access::write) view.buffer->note_shared();
        hand_errors_to_host(view);
        if (Stream& own = view.device().stream(); !stream && view.shape.size > 0)
            wait_and_raise(own, [&own] { own.wait(); });
        out = reinterpret_cast<DLManagedTensorVersioned*>(made.release()->tensor());
    });
}

gpuvec_status gpuvec_array_from_dlpack(DLManagedTensorVersioned* tensor, int32_t type, int32_t rank,
                                       int32_t access, gpuvec_stream* stream, gpuvec_array** view) {
    return guarded([&] {
        Deleter deleter(delete_tensor, tensor);
        const dlpack::Tensor& given = required(reinterpret_cast<dlpack::Tensor*>(tensor), "tensor");
        gpuvec_array*& out = required(view, "view");
        if (given.major != dlpack::major_version)
            fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor's version, ", given.major, ".",
                 given.minor, ", is not supported; ask the producer for DLPack 1.x");
        const Access wanted = checked_access(access);
        if (wanted == Access::write && (given.flags & dlpack::read_only_flag) != 0)
            fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor is read-only; take it as const");
        const Foreign elements = elements_in(given);
        if (type != GPUVEC_ANY && checked_type(type) != elements.type)
            fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor's type is ",
                 name_of(elements.type), ", not ", name_of(checked_type(type)));
        if (rank != GPUVEC_ANY && rank != given.rank)
            fail(GPUVEC_INVALID_ARGUMENT, importing, ": the tensor's rank is ", given.rank,
                 ", not ", rank);
        out = to_handle(borrow(importing, elements, {wanted, std::move(deleter), nullptr},
                               optional_stream(stream)),
                        Array::Role::view);
    });
}
