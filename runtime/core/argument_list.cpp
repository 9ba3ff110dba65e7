#include "runtime/core/argument_list.hpp"

#include "tephra-support.h"

namespace tephra {

void ArgumentList::keep_apart(const char* name, Index rows, Index cols, Index ld, Index stride,
                              int count) const {
    if (addressing_ != Addressing::strided) return;
    if (tephra_members_overlap({rows, cols, ld, stride, count}) == 0) return;
    throw Error(1 - position_, std::string("the stride of ") + name + " is " +
                                   std::to_string(stride) + ", so that its members overlap");
}

void ArgumentList::refuse_null(const char* name) const {
    const char* const suffix = addressing_ == Addressing::pointers ? "_array" : "";
    throw Error(-position_, std::string(name) + suffix + " is NULL");
}

}  // namespace tephra
