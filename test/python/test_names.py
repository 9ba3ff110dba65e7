import pytest

from generator.names import UnmappableName, rename
from generator.precisions import DECLARABLE


def spellings(name, targets="s d c z"):
    return " ".join(rename(name, DECLARABLE[target]) for target in targets.split())


@pytest.mark.parametrize(
    "expected",
    [
        "float double magmaFloatComplex magmaDoubleComplex",
        "float double cuFloatComplex cuDoubleComplex",
        "magmaFloat_ptr magmaDouble_ptr magmaFloatComplex_ptr magmaDoubleComplex_ptr",
        "CUDA_R_32F CUDA_R_64F CUDA_C_32F CUDA_C_64F",
        "MAGMA_S_ONE MAGMA_D_ONE MAGMA_C_ONE MAGMA_Z_ONE",
        "magma_ssyrk magma_dsyrk magma_cherk magma_zherk",
        "magmablas_ssyrk_mgpu magmablas_dsyrk_mgpu magmablas_cherk_mgpu magmablas_zherk_mgpu",
        "magma_sormqr magma_dormqr magma_cunmqr magma_zunmqr",
        "magma_get_spotrf_nb magma_get_dpotrf_nb magma_get_cpotrf_nb magma_get_zpotrf_nb",
        "tephra_snovel tephra_dnovel tephra_cnovel tephra_znovel",
        "magma_sunpack magma_dunpack magma_cunpack magma_zunpack",
        "magma_shelper magma_dhelper magma_chelper magma_zhelper",
        "cublasSgemm cublasDgemm cublasCgemm cublasZgemm",
        "cublasSsyrk_v2 cublasDsyrk_v2 cublasCherk_v2 cublasZherk_v2",
        "cublasSdot cublasDdot cublasCdotc cublasZdotc",
        "cublasIsamax cublasIdamax cublasIcamax cublasIzamax",
        "cublasSnrm2 cublasDnrm2 cublasScnrm2 cublasDznrm2",
        "cusolverDnSpotrf cusolverDnDpotrf cusolverDnCpotrf cusolverDnZpotrf",
        "blasf77_sscal blasf77_dscal blasf77_csscal blasf77_zdscal",
        "LAPACKE_slansy LAPACKE_dlansy LAPACKE_clanhe LAPACKE_zlanhe",
        "cublasSsyrkx cublasDsyrkx cublasCherkx cublasZherkx",
        "tephra_scheck tephra_dcheck tephra_ccheck tephra_zcheck",
        "strsm dtrsm ctrsm ztrsm",
        "sgeqp3_ dgeqp3_ cgeqp3_ zgeqp3_",
        "ssytf2 dsytf2 chetf2 zhetf2",
        "srscl drscl csrscl zdrscl",
        "sgetrf_ dgetrf_ cgetrf_ zgetrf_",
        "SSYRK DSYRK CHERK ZHERK",
    ],
)
def test_each_precision_has_its_spelling(expected):
    assert spellings(expected.split()[-1]) == expected


@pytest.mark.parametrize(
    "name",
    [
        "magma_zero_fill",
        "double2",
        "double",
        "real_Double_t",
        "__double2hiint",
        "complexity",
        "z",
        "zero",
        "zeta",
        "size_z",
        "MagmaConjTrans",
        "MAGMA_D_ONE",
        "magma_dgemm",
        "magma_ceildiv",
        "magma_copymatrix",
        "magma_const_ptr",
        "zstride",
        "zlast",
        "tephra_clamp",
        "tephra_check",
        "class",
        "copy",
        "cublasCreate",
        "cudaSetDevice",
    ],
)
def test_other_names_survive(name):
    assert spellings(name, "s d c z ds zc").split() == [name] * 6


@pytest.mark.parametrize(
    "expected",
    [
        "magma_dsposv_gpu magma_zcposv_gpu",
        "tephra_dsrefine tephra_zcrefine",
        "magma_dpotrf_gpu magma_zpotrf_gpu",
        "magma_spotrf_gpu magma_cpotrf_gpu",
        "magma_dcopymatrix magma_zcopymatrix",
        "magmablas_dlag2s magmablas_zlag2c",
        "magmablas_slag2d magmablas_clag2z",
        "cublasSsyrk cublasCherk",
        "float magmaFloatComplex",
        "MAGMA_S_ZERO MAGMA_C_ZERO",
    ],
)
def test_a_pair_renames_both_its_precisions(expected):
    assert spellings(expected.split()[-1], "ds zc") == expected


@pytest.mark.parametrize("target", ["d", "z"])
@pytest.mark.parametrize(
    "name",
    ["make_cuDoubleComplex", "cuCadd", "PRECISION_z", "plasma_zgetrf", "cufftZexec", "zcposv"],
)
def test_a_z_name_without_a_rule_is_an_error(name, target):
    with pytest.raises(UnmappableName, match=name):
        spellings(name, target)


def test_a_complex_routine_has_no_real_name():
    assert spellings("lapackf77_zlacgv", "c") == "lapackf77_clacgv"
    with pytest.raises(UnmappableName, match="if complex"):
        spellings("lapackf77_zlacgv", "s")
