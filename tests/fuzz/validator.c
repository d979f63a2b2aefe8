/* spirv-val's library, from conda-forge, whose version knows the most rules.
 *
 * It is loaded into a namespace of its own. There it finds the C++ library that it was built for, and a malloc that no
 * sanitizer slows down. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <spirv-tools/libspirv.h>

#include "fuzz.h"

#define FIRST_MINOR_VERSION 3

static struct {
    __typeof__(spvValidateBinary) *validate;
    __typeof__(spvDiagnosticDestroy) *destroy_diagnostic;
    spv_context contexts[4]; /* for SPIR-V 1.3 to 1.6 */
} tools;

static void load(void)
{
    static const spv_target_env environments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2,
                                                  SPV_ENV_VULKAN_1_3};
    const char *path = getenv("DXL_SPIRV_TOOLS");
    void *library = path ? dlmopen(LM_ID_NEWLM, path, RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "skipped: %s; scripts/install-judges installs SPIRV-Tools\n",
                path ? dlerror() : "DXL_SPIRV_TOOLS does not name libSPIRV-Tools-shared.so");
        exit(77);
    }
    __typeof__(spvContextCreate) *create_context;
    *(void **)&create_context = dlsym(library, "spvContextCreate");
    *(void **)&tools.validate = dlsym(library, "spvValidateBinary");
    *(void **)&tools.destroy_diagnostic = dlsym(library, "spvDiagnosticDestroy");
    for (size_t i = 0; i < COUNT_OF(environments); i++)
        tools.contexts[i] = create_context(environments[i]);
}

const char *fuzz_spirv_fault(dxl_bytes module)
{
    if (!tools.validate)
        load();
    const uint32_t *words = module.data;
    uint32_t version = module.size >= 8 && module.size % 4 == 0 ? (words[1] >> 8 & 0xff) - FIRST_MINOR_VERSION : ~0U;
    if (version >= COUNT_OF(tools.contexts))
        return "it is not a module of version 1.3 to 1.6";
    static char fault[1000];
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = tools.validate(tools.contexts[version], words, module.size / 4, &diagnostic);
    snprintf(fault, sizeof fault, "%s", diagnostic ? diagnostic->error : "no reason is given");
    tools.destroy_diagnostic(diagnostic);
    return result == SPV_SUCCESS ? NULL : fault;
}
