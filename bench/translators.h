/* The peer and each of our modes behind one call. Neither side writes debug names. */
#ifndef BENCH_TRANSLATORS_H
#define BENCH_TRANSLATORS_H

#include "base/common.h"

enum translator_kind { TRANSLATOR_PEER, TRANSLATOR_SPIRV, TRANSLATOR_CHECKED_SPIRV, TRANSLATOR_WGSL, TRANSLATOR_KINDS };

extern const char *const translator_names[TRANSLATOR_KINDS];

/* It must stay where it is while it is open. The peer has no context, and uses only `kind`. */
struct translator {
    enum translator_kind kind;
    dxl_context *context;
    dxl_options *options;
    size_t allocations;
    size_t allocated_bytes; /* a context frees nothing while it lives, so this is also its peak */
};

void translator_open(struct translator *translator, enum translator_kind kind);
void translator_close(struct translator *translator);

/* Returns the size of the output, or 0 if the shader is refused. The peer may crash. */
size_t translator_run(struct translator *translator, dxl_bytes dxbc);

const char *translator_peer_version(void);

#endif
