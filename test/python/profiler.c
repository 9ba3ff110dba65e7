/* Stands where Nsight would, and writes [domain name] to stderr for each NVTX range of Tephra's. */

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

static nvtxDomainHandle_t create_domain(const char* name) {
    return (nvtxDomainHandle_t)strdup(name);
}

static int is_ours(nvtxDomainHandle_t domain) {
    return domain != NULL && strcmp((const char*)domain, "Tephra") == 0;
}

static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
    return is_ours(domain) ? fprintf(stderr, "[Tephra %s", range->message.ascii) : 0;
}

static int pop(nvtxDomainHandle_t domain) {
    return is_ours(domain) ? fprintf(stderr, "]") : 0;
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    const NvtxExportTableCallbacks* callbacks = export_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)create_domain;
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
