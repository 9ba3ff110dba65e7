// magma_lapack.h: the host's BLAS and LAPACK, for the routines that go with Tephra's. It stands
// apart from magma_v2.h because its declarations can clash with those of a vendor's own header.

//% output public "magma_lapack"
//% set C = "const char*"
//% set N = "const magma_int_t*"
//% set I = "magma_int_t*"
//% set X = "const Scalar*"
//% set Y = "Scalar*"
//% set R = "const Real*"
//% macro declare(library, name, parameters, result="void")
//% set parameter_list = parameters | join(", ")
#define $library$f77_z$name$ z$name$_
$result$ z$name$_($parameter_list$);
//% endmacro
#ifdef __cplusplus
extern "C" {
#endif

// clang-format off
$declare("blas", "axpy", [N, X, X, N, Y, N])$
$declare("blas", "copy", [N, X, N, Y, N])$
$declare("blas", "scal", [N, X, Y, N])$
$declare("blas", "swap", [N, Y, N, Y, N])$
$declare("blas", "gemv", [C, N, N, X, X, N, X, N, X, Y, N])$
$declare("blas", "gemm", [C, C, N, N, N, X, X, N, X, N, X, Y, N])$
$declare("blas", "hemm", [C, C, N, N, X, X, N, X, N, X, Y, N])$
$declare("blas", "herk", [C, C, N, N, R, X, N, R, Y, N])$
//% if complex
$declare("blas", "syrk", [C, C, N, N, X, X, N, X, Y, N])$
//% endif
$declare("blas", "trmm", [C, C, C, C, N, N, X, X, N, Y, N])$
$declare("blas", "trsm", [C, C, C, C, N, N, X, X, N, Y, N])$
$declare("lapack", "getrf", [N, N, Y, N, I, I])$
$declare("lapack", "getrs", [C, N, N, X, N, N, Y, N, I])$
$declare("lapack", "getri", [N, Y, N, N, Y, N, I])$
$declare("lapack", "gesv", [N, N, Y, N, I, Y, N, I])$
$declare("lapack", "gbtrf", [N, N, N, N, Y, N, I, I])$
$declare("lapack", "gbtrs", [C, N, N, N, N, X, N, N, Y, N, I])$
$declare("lapack", "gbsv", [N, N, N, N, Y, N, I, Y, N, I])$
$declare("lapack", "potrf", [C, N, Y, N, I])$
$declare("lapack", "potrs", [C, N, N, X, N, Y, N, I])$
$declare("lapack", "posv", [C, N, N, Y, N, Y, N, I])$
$declare("lapack", "geqrf", [N, N, Y, N, Y, Y, N, I])$
$declare("lapack", "ungqr", [N, N, N, Y, N, X, Y, N, I])$
$declare("lapack", "unmqr", [C, C, N, N, N, Y, N, X, Y, N, Y, N, I])$
$declare("lapack", "gels", [C, N, N, N, Y, N, Y, N, Y, N, I])$
//% set rwork = ["Real*"] if complex else []
$declare("lapack", "geqp3", [N, N, Y, N, I, Y, Y, N] + rwork + [I])$
$declare("lapack", "gelsy", [N, N, N, Y, N, Y, N, I, R, I, Y, N] + rwork + [I])$
$declare("lapack", "heev", [C, C, N, Y, N, "Real*", Y, N] + rwork + [I])$
$declare("lapack", "heevd", [C, C, N, Y, N, "Real*", Y, N] + (["Real*", N] if complex else []) + [I, N, I])$
$declare("lapack", "gesvd", [C, C, N, N, Y, N, "Real*", Y, N, Y, N, Y, N] + rwork + [I])$
$declare("lapack", "gesdd", [C, N, N, Y, N, "Real*", Y, N, Y, N, Y, N] + rwork + [I, I])$
$declare("lapack", "lacpy", [C, N, N, X, N, Y, N])$
$declare("lapack", "lange", [C, N, N, X, N, "Real*"], "Real")$
$declare("lapack", "larnv", [N, I, N, Y])$
$declare("lapack", "laset", [C, N, N, X, X, Y, N])$
$declare("lapack", "laswp", [N, Y, N, N, N, N, N])$
// clang-format on

#ifdef __cplusplus
}
#endif
