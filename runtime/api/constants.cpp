// Conversions between MAGMA's enums and LAPACK's letters.

#include <cctype>
#include <initializer_list>
#include <string>

#include "runtime/core/error.hpp"

namespace {

char upper(char letter) {
    return static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
}

template <class Enum>
Enum from_letter(const char* routine, char letter, std::initializer_list<Enum> constants) {
    return tephra::guarded_value({routine}, *constants.begin(), [&] {
        std::string letters;
        for (const Enum constant : constants) {
            if (lapacke_const(constant) == upper(letter)) return constant;
            letters += lapacke_const(constant);
        }
        throw tephra::Error(-1, std::string("'") + letter + "' is none of the letters " + letters);
    });
}

}  // namespace

magma_bool_t magma_bool_const(char letter) {
    return from_letter(__func__, letter, {MagmaFalse, MagmaTrue});
}
magma_order_t magma_order_const(char letter) {
    return from_letter(__func__, letter, {MagmaRowMajor, MagmaColMajor});
}
magma_trans_t magma_trans_const(char letter) {
    return from_letter(__func__, letter, {MagmaNoTrans, MagmaTrans, MagmaConjTrans});
}
magma_diag_t magma_diag_const(char letter) {
    return from_letter(__func__, letter, {MagmaNonUnit, MagmaUnit});
}
magma_side_t magma_side_const(char letter) {
    return from_letter(__func__, letter, {MagmaLeft, MagmaRight, MagmaBothSides});
}

magma_vec_t magma_vec_const(char letter) {
    return from_letter(__func__, letter,
                       {MagmaNoVec, MagmaVec, MagmaIVec, MagmaAllVec, MagmaSomeVec,
                        MagmaOverwriteVec, MagmaBacktransVec});
}

magma_uplo_t magma_uplo_const(char letter) {
    if (upper(letter) == 'U') return MagmaUpper;
    return upper(letter) == 'L' ? MagmaLower : MagmaFull;
}

magma_norm_t magma_norm_const(char letter) {
    if (upper(letter) == 'O') return MagmaOneNorm;
    if (upper(letter) == 'E') return MagmaFrobeniusNorm;
    return from_letter(
        __func__, letter,
        {MagmaOneNorm, MagmaTwoNorm, MagmaFrobeniusNorm, MagmaInfNorm, MagmaMaxNorm});
}

const char* lapack_const_str(int constant) {
    switch (constant) {
        case MagmaFalse: return "No";
        case MagmaTrue: return "Yes";
        case MagmaRowMajor: return MagmaRowMajorStr;
        case MagmaColMajor: return MagmaColMajorStr;
        case MagmaNoTrans: return MagmaNoTransStr;
        case MagmaTrans: return MagmaTransStr;
        case MagmaConjTrans: return MagmaConjTransStr;
        case MagmaUpper: return MagmaUpperStr;
        case MagmaLower: return MagmaLowerStr;
        case MagmaFull: return MagmaFullStr;
        case MagmaHessenberg: return "Hessenberg";
        case MagmaNonUnit: return MagmaNonUnitStr;
        case MagmaUnit: return MagmaUnitStr;
        case MagmaLeft: return MagmaLeftStr;
        case MagmaRight: return MagmaRightStr;
        case MagmaBothSides: return MagmaBothSidesStr;
        case MagmaOneNorm: return MagmaOneNormStr;
        case MagmaTwoNorm: return MagmaTwoNormStr;
        case MagmaFrobeniusNorm: return MagmaFrobeniusNormStr;
        case MagmaInfNorm: return MagmaInfNormStr;
        case MagmaMaxNorm: return MagmaMaxNormStr;
        case MagmaNoVec: return MagmaNoVecStr;
        case MagmaVec: return MagmaVecStr;
        case MagmaIVec: return MagmaIVecStr;
        case MagmaAllVec: return MagmaAllVecStr;
        case MagmaSomeVec: return MagmaSomeVecStr;
        case MagmaOverwriteVec: return MagmaOverwriteVecStr;
        case MagmaBacktransVec: return MagmaBacktransVecStr;
        default: return "";
    }
}

char lapacke_const(int constant) {
    return *lapack_const_str(constant);
}

const char* lapack_bool_const(magma_bool_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_order_const(magma_order_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_trans_const(magma_trans_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_uplo_const(magma_uplo_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_diag_const(magma_diag_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_side_const(magma_side_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_norm_const(magma_norm_t constant) {
    return lapack_const_str(constant);
}
const char* lapack_vec_const(magma_vec_t constant) {
    return lapack_const_str(constant);
}

char lapacke_bool_const(magma_bool_t constant) {
    return lapacke_const(constant);
}
char lapacke_order_const(magma_order_t constant) {
    return lapacke_const(constant);
}
char lapacke_trans_const(magma_trans_t constant) {
    return lapacke_const(constant);
}
char lapacke_uplo_const(magma_uplo_t constant) {
    return lapacke_const(constant);
}
char lapacke_diag_const(magma_diag_t constant) {
    return lapacke_const(constant);
}
char lapacke_side_const(magma_side_t constant) {
    return lapacke_const(constant);
}
char lapacke_norm_const(magma_norm_t constant) {
    return lapacke_const(constant);
}
char lapacke_vec_const(magma_vec_t constant) {
    return lapacke_const(constant);
}
