// What the suites of tephra.hpp share.
#pragma once

#include <array>
#include <functional>
#include <tephra.hpp>

#include "precisions.hpp"

namespace users {

using tephra::Batch;
using tephra::Buffer;

using First = std::tuple_element_t<0, Scalars>;

constexpr int count = 3;

/// Matrices on the device, in either layout.
template <class T>
struct InOrder {
    InOrder(const Matrices<T>& host, magma_order_t order, magma_queue_t queue)
        : buffer((order == MagmaRowMajor ? transposed(host) : host).entries, queue),
          batch(buffer, host.rows, host.cols, host.count, order) {}

    static Matrices<T> transposed(const Matrices<T>& A) {
        return Matrices<T>::of(A.cols, A.rows, A.count,
                               [&](int i, int j, int b) { return A(j, i, b); });
    }

    void check(const Matrices<T>& expected, magma_queue_t queue) const {
        check_close(buffer.download(queue), batch.by_rows() ? transposed(expected) : expected);
    }

    Buffer<T> buffer;
    Batch<T> batch;
};

constexpr std::array<std::array<magma_order_t, 2>, 3> pairs_of_orders{
    {{MagmaRowMajor, MagmaRowMajor},
     {MagmaRowMajor, MagmaColMajor},
     {MagmaColMajor, MagmaRowMajor}}};

template <class T>
Matrices<T> identities(int order) {
    return Matrices<T>::of(order, order, count,
                           [](int i, int j, int) { return T(i == j ? 1 : 0); });
}

/// For an Uploaded or an InOrder.
template <template <class> class OnDevice, class T>
Matrices<T> downloaded(const OnDevice<T>& A, magma_queue_t queue) {
    const Batch<T> stored = A.batch.by_rows() ? A.batch.transposed() : A.batch;
    const Matrices<T> host{stored.rows, stored.cols, stored.count, A.buffer.download(queue)};
    return A.batch.by_rows() ? InOrder<T>::transposed(host) : host;
}

/// Its code and message.
inline std::string thrown(const std::function<void()>& call) {
    try {
        call();
    } catch (const tephra::Error& error) {
        return std::to_string(error.code()) + " " + error.what();
    }
    return "nothing";
}

inline void check_throws(const std::function<void()>& call, std::string_view words) {
    const std::string said = thrown(call);
    BOOST_TEST(said.find(words) != std::string::npos, said << " lacks " << words);
}

}  // namespace users
