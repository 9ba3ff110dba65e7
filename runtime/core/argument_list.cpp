#include "runtime/core/argument_list.hpp"

#include "tephra-support.h"

namespace tephra {

void ArgumentList::keep_apart(const char* name, Index rows, Index cols, Index ld, Index stride,
                              int count) const {
    if (addressing_ != Addressing::strided) return;
    if (tephra_members_overlap({rows, cols, ld, stride, count}) == 0) return;
    throw Error(-last(), std::string("the stride of ") + name + " is " + std::to_string(stride) +
                             ", so that its members overlap");
}

void ArgumentList::layout(const char* name, const tephra_layout_t& given, Extents extents) {
    const int place = next();
    const bool by_rows = given.order == MagmaRowMajor;
    const int least = greater(by_rows ? extents.cols : extents.rows, 1);
    if (!by_rows && given.order != MagmaColMajor)
        throw Error(-place, std::string("the order of ") + name + " is " +
                                std::to_string(given.order) +
                                " but must be MagmaRowMajor or MagmaColMajor");
    if (given.ld < least)
        require::at_least(place, (std::string("the ld of ") + name).c_str(), given.ld, least);
}

void ArgumentList::refuse_overlap(const char* name) const {
    throw Error(-last(),
                std::string(name) + " is in the place of its input, but has another layout");
}

void ArgumentList::refuse_null(const char* name) const {
    const char* const suffix = addressing_ == Addressing::pointers ? "_array" : "";
    throw Error(-position_, std::string(name) + suffix + " is NULL");
}

}  // namespace tephra
