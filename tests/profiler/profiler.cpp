// A profiler that only prints NVTX ranges. It attaches as NVIDIA's do, through
// NVTX_INJECTION64_PATH.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

namespace {

/// A domain's handle is its name.
const char* create_domain(const char* name) { return name; }

int push(const char* domain, const nvtxEventAttributes_t* event) {
    std::fprintf(stderr, "range %s/%s %ld\n", domain, event->message.ascii, event->payload.llValue);
    return 0;
}

int pop(const char* /*domain*/) {
    std::fputs("end of range\n", stderr);
    return 0;
}

} // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
    *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
    *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
    return 1;
}
