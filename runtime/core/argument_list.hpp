// Checks a routine's arguments one after another, and counts their positions. So one list of checks
// serves all the forms of a routine, which have their arguments in different places.
#pragma once

#include "runtime/arguments.hpp"
#include "runtime/core/laid_out.hpp"

namespace tephra {

/// How an entry point is given its matrices. In the strided form, a stride follows each operand.
enum class Addressing { single, pointers, strided };

/// An operand's name is that of its strided form: dA stands for dA_array too. One that is not
/// `used` may be null.
class ArgumentList {
public:
    explicit ArgumentList(Addressing addressing = Addressing::single) : addressing_(addressing) {}

    /// That of the next argument, from 1.
    [[nodiscard]] int position() const { return position_; }

    /// The same, for an argument that the caller checks or passes by.
    int next() { return position_++; }

    /// That of the last one, for a second check of it.
    [[nodiscard]] int last() const { return position_ - 1; }

    // Each of these is that of runtime/arguments.hpp, for the next argument.

    void at_least(const char* name, int value, Index least) {
        require::at_least(next(), name, value, least);
    }
    void between(const char* name, int value, int least, int most) {
        require::between(next(), name, value, least, most);
    }
    void one_of(const char* name, int value, std::initializer_list<int> allowed) {
        require::one_of(next(), name, value, allowed);
    }
    void pointer(const char* name, const void* value, bool used = true) {
        require::pointer(next(), name, value, used);
    }
    void leading_dimension(const char* name, int value, int rows) {
        require::leading_dimension(next(), name, value, rows);
    }
    void mode(int value) { require::mode(next(), "mode", value); }
    void size(const char* name, int value) { require::size(next(), name, value); }
    void triangle(int uplo) { require::triangle(next(), "uplo", uplo); }
    void transpose(const char* name, int value) { require::transpose(next(), name, value); }

    /// The first argument of a routine for several devices.
    void device_count(int ngpu) {
        require::device_count(ngpu);
        next();
    }

    /// A pointer and its leading dimension.
    void matrix(const char* name, const void* value, bool used, const char* ld_name, int ld,
                int rows) {
        pointer(name, value, used);
        leading_dimension(ld_name, ld, rows);
    }

    /// A matrix, its leading dimension and its stride. A list, such as pivots, has no `ld_name`.
    template <class T>
    void input(const char* name, const char* ld_name, const Starts<T>& starts, int rows, int ld,
               bool used) {
        operand(name, starts, used);
        if (ld_name != nullptr) require::leading_dimension(next(), ld_name, ld, rows);
        if (addressing_ == Addressing::strided) next();
    }

    template <class T>
    void input(const char* name, const char* ld_name, const Batch<T>& batch, bool used) {
        input(name, ld_name, batch, batch.rows, batch.ld, used);
    }

    /// The same for one that is written, and whose members must therefore not overlap.
    template <class T>
    void output(const char* name, const char* ld_name, const Batch<T>& batch, bool used) {
        input(name, ld_name, batch, used);
        if (used) keep_apart(name, batch.rows, batch.cols, batch.ld, batch.stride(), batch.count);
    }

    /// A batch as a caller lays it out, and the layout that follows it. Returns its view.
    template <class Entry>
    auto input(const char* name, const LaidOut<Entry>& given, Extents extents, bool used) {
        const auto view = given.view(extents);
        operand(name, view.stored, used);
        layout(name, given.layout, extents);
        return view;
    }

    template <class T>
    Operand<T> output(const char* name, const LaidOut<T>& given, Extents extents, bool used) {
        const Operand<T> view = input(name, given, extents, used);
        const Batch<T>& batch = view.stored;
        if (used) keep_apart(name, batch.rows, batch.cols, batch.ld, batch.stride(), batch.count);
        return view;
    }

    /// One that may be in the place of this input, if it has the same layout.
    template <class T>
    Operand<T> output(const char* name, const LaidOut<T>& given, const Operand<T>& source,
                      bool used) {
        const Operand<T> view =
            output(name, given, {source.rows(), source.cols(), source.stored.count}, used);
        if (used && view.stored.first == source.stored.first && !is_same_view(view, source))
            refuse_overlap(name);
        return view;
    }

    /// One of BLAS's vectors, its increment and its stride.
    template <class T>
    void vector(const char* name, const char* step_name, const Starts<T>& starts, int step,
                bool used) {
        operand(name, starts, used);
        if (const int place = next(); step == 0)
            throw Error(-place, std::string(step_name) + " is 0");
        if (addressing_ == Addressing::strided) next();
    }

    /// Of the output that was checked last.
    void keep_apart(const char* name, Index rows, Index cols, Index ld, Index stride,
                    int count) const;

    void batch_count(int count) { size("batchCount", count); }

private:
    template <class T>
    void operand(const char* name, const Starts<T>& starts, bool used) {
        if (used && !starts.given()) refuse_null(name);
        next();
    }

    void layout(const char* name, const tephra_layout_t& given, Extents extents);

    [[noreturn]] void refuse_null(const char* name) const;
    [[noreturn]] void refuse_overlap(const char* name) const;

    Addressing addressing_;
    int position_ = 1;
};

}  // namespace tephra
