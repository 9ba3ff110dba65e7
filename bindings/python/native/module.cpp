// tephra._native: requests from DLPack tensors. tephra/_native.pyi describes it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings/python/native/request.hpp"
#include "bindings/python/native/xla.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cuda/loading.hpp"

namespace nb = nanobind;

namespace tephra::python {
namespace {

/// Results are written all the same. Asking for a writable tensor takes longer.
using Tensor = nb::ndarray<nb::ro>;

int device_of(const Tensor& tensor) {
    switch (tensor.device_type()) {
        case nb::device::cpu::value:
        case nb::device::cuda_host::value: return TEPHRA_CPU_DEVICE;
        case nb::device::cuda::value:
        case nb::device::cuda_managed::value: return tensor.device_id();
        default: throw nb::value_error("the arrays must be on the CPU or on a CUDA device");
    }
}

std::string name_of(int device) {
    return device == TEPHRA_CPU_DEVICE ? "cpu" : "cuda:" + std::to_string(device);
}

char precision_of(const Tensor& tensor) {
    const nb::dlpack::dtype type = tensor.dtype();
    if (type.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex))
        return type.bits == 64 ? 'c' : 'z';
    return type.bits == 32 ? 's' : 'd';
}

std::vector<Array> arrays_of(const std::vector<Tensor>& tensors, int device) {
    std::vector<Array> arrays;
    arrays.reserve(tensors.size());
    for (const Tensor& tensor : tensors) {
        if (device_of(tensor) != device) {
            const std::string message = "the arrays must be on one device, but are on " +
                                        name_of(device) + " and " + name_of(device_of(tensor));
            throw nb::value_error(message.c_str());
        }
        arrays.push_back({const_cast<void*>(tensor.data()),
                          {tensor.shape_ptr(), tensor.ndim()},
                          {tensor.stride_ptr(), tensor.ndim()}});
    }
    return arrays;
}

std::optional<std::pair<int, int>> run_on_tensors(
    int operation, const std::array<int, Options::fields>& options, double rcond, double atol,
    const std::vector<Tensor>& inputs, const std::vector<Tensor>& results,
    const std::optional<Tensor>& info, int listed, std::uintptr_t stream, bool check) {
    const int device = device_of(inputs.front());
    const std::vector<Array> input_arrays = arrays_of(inputs, device);
    const std::vector<Array> result_arrays = arrays_of(results, device);
    const Request request{static_cast<Operation>(operation),
                          Options(options, {rcond, atol}),
                          precision_of(inputs.front()),
                          input_arrays,
                          result_arrays,
                          info ? static_cast<int*>(const_cast<void*>(info->data())) : nullptr,
                          listed};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the frameworks give streams as numbers
    const Place place{device, reinterpret_cast<Stream>(stream)};

    const nb::gil_scoped_release released;
    const std::optional<Failure> failure = run(request, place, check);
    if (!failure) return std::nullopt;
    return {{failure->member, failure->info}};
}

PyObject* exception_for(int code) {
    if (code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC) return PyExc_MemoryError;
    return code == MAGMA_ERR_ILLEGAL_VALUE ? PyExc_ValueError : PyExc_RuntimeError;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        PyErr_SetString(exception_for(error.code()), error.what());
    }
}

}  // namespace
}  // namespace tephra::python

NB_MODULE(_native, module) {
    using namespace tephra::python;
#ifdef MAGMA_HAVE_CUDA
    tephra::cuda::load_on_first_use();
    module.attr("HAS_CUDA") = true;
#else
    module.attr("HAS_CUDA") = false;
#endif
    module.attr("VERSION") = TEPHRA_VERSION;
    module.attr("PRECISIONS") = TEPHRA_PRECISIONS;
    module.attr("OPERATIONS") = operation_names;
    module.attr("XLA_ON_CPU") = nb::capsule(reinterpret_cast<void*>(xla::handle_on_cpu));
    module.attr("XLA_ON_GPU") = nb::capsule(reinterpret_cast<void*>(xla::handle_on_gpu));
    nb::register_exception_translator(translate);
    module.def("run", run_on_tensors);
}
