// As much of the binary interface of XLA's FFI, major version 0, as the handlers use. With XLA's
// own header, building would need JAX. Its structs grow only at their ends.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/core/handles.hpp"

namespace tephra::python::xla {

struct Extension {
    static constexpr int metadata = 1;

    std::size_t size;
    int kind;
    Extension* next;
};

/// The start of every other struct.
struct Header {
    std::size_t size;
    Extension* extension = nullptr;
};

struct Version {
    Header header;
    int major;
    int minor;
};

struct Metadata {
    std::size_t size;
    Version version;
    std::uint32_t traits;
};

/// With this, a call asks the handler about itself.
struct MetadataQuery {
    Extension extension;
    Metadata* answer;
};

enum class Type : int { float32 = 11, float64 = 12, complex64 = 15, complex128 = 18 };

/// Dense, with the last axis fastest.
struct Buffer {
    Header header;
    Type type;
    void* data;
    std::int64_t rank;
    const std::int64_t* shape;
};

struct Buffers {
    Header header;
    std::int64_t count;
    const int* kinds;
    const Buffer* const* each;
};

struct ArrayAttribute {
    Type type;
    std::size_t count;
    const int* values;
};

struct Attributes {
    Header header;
    std::int64_t count;
    const int* kinds;
    const void* names;
    const ArrayAttribute* const* each;
};

enum class Status : int { invalid_argument = 3, resource_exhausted = 8, internal = 13 };

struct NewError {
    Header header;
    const char* message;
    Status status;
};

template <class T>
struct ContextQuery {
    Header header;
    void* context;
    T answer;
};

struct Api {
    Header header;
    Version version;
    const void* internal;
    void* (*create_error)(NewError*);
    const void* before_stream[3];
    void* (*get_stream)(ContextQuery<Stream>*);
    const void* before_device[12];
    void* (*get_device)(ContextQuery<int>*);
};

struct CallFrame {
    Header header;
    const Api* api;
    void* context;
    int stage;
    Buffers inputs;
    Buffers results;
    Attributes attributes;
};

}  // namespace tephra::python::xla
