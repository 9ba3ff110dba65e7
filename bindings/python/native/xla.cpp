#include "bindings/python/native/xla.hpp"

#include <cstring>
#include <deque>
#include <vector>

#include "bindings/python/native/request.hpp"
#include "bindings/python/native/xla_abi.hpp"
#include "runtime/core/error.hpp"

namespace tephra::python::xla {
namespace {

/// Buffers as arrays, whose strides it keeps.
class Arrays {
public:
    explicit Arrays(const Buffers& buffers) {
        for (const Buffer* buffer : std::span(buffers.each, buffers.count)) {
            const std::span shape(buffer->shape, buffer->rank);
            std::vector<Index>& strides = strides_.emplace_back(shape.size(), 1);
            for (auto axis = shape.size(); axis > 1; --axis)
                strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
            arrays_.push_back({buffer->data, shape, strides});
        }
    }

    [[nodiscard]] std::span<const Array> all() const { return arrays_; }

private:
    std::deque<std::vector<Index>> strides_;
    std::vector<Array> arrays_;
};

char precision_of(Type type) {
    switch (type) {
        case Type::float32: return 's';
        case Type::float64: return 'd';
        case Type::complex64: return 'c';
        case Type::complex128: return 'z';
    }
    return '?';
}

/// The handlers use nothing that came after version 0.1, so they suit whichever minor version asks.
bool answers_query(const CallFrame& frame) {
    const Extension* const extension = frame.header.extension;
    if (extension == nullptr || extension->kind != Extension::metadata) return false;
    Metadata& metadata = *reinterpret_cast<const MetadataQuery*>(extension)->answer;
    metadata.version = {{sizeof(Version)}, 0, frame.api->version.minor};
    metadata.traits = 0;
    return true;
}

void* report(const CallFrame& frame, Status status, const char* message) {
    NewError error{{sizeof(NewError)}, message, status};
    return frame.api->create_error(&error);
}

Status status_of(int code) {
    if (code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC)
        return Status::resource_exhausted;
    return code == MAGMA_ERR_ILLEGAL_VALUE ? Status::invalid_argument : Status::internal;
}

/// The operation's code is followed by the integer options, and then by the bytes of the cutoffs.
Options options_of(const int* settings) {
    const std::span<const int, Options::fields> values(settings + 1, Options::fields);
    Options::Cutoffs cutoffs{};
    std::memcpy(cutoffs.data(), values.data() + values.size(), sizeof(cutoffs));
    return {values, cutoffs};
}

void* handle(const CallFrame& frame, Place place) noexcept {
    try {
        const int* const settings = frame.attributes.each[0]->values;
        const Arrays inputs(frame.inputs);
        const Arrays results(frame.results);
        run({static_cast<Operation>(settings[0]), options_of(settings),
             precision_of(frame.inputs.each[0]->type), inputs.all(),
             results.all().first(results.all().size() - 1),
             static_cast<int*>(results.all().back().data)},
            place, false);
        return nullptr;
    } catch (const Error& error) {
        return report(frame, status_of(error.code()), error.what());
    } catch (const std::exception& error) {
        return report(frame, Status::internal, error.what());
    }
}

}  // namespace

void* handle_on_cpu(CallFrame* frame) noexcept {
    return answers_query(*frame) ? nullptr : handle(*frame, {TEPHRA_CPU_DEVICE});
}

void* handle_on_gpu(CallFrame* frame) noexcept {
    if (answers_query(*frame)) return nullptr;
    ContextQuery<int> device{{sizeof(device)}, frame->context, 0};
    ContextQuery<Stream> stream{{sizeof(stream)}, frame->context, nullptr};
    if (void* const error = frame->api->get_device(&device)) return error;
    if (void* const error = frame->api->get_stream(&stream)) return error;
    return handle(*frame, {device.answer, stream.answer});
}

}  // namespace tephra::python::xla
