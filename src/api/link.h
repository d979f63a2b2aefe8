/* A linked pipeline as data, and as JSON. */
#ifndef API_LINK_H
#define API_LINK_H

#include "emit/reflect/reflect.h"
#include "pass/stage/plan.h"

struct pipeline_module {
    dxl_module module;
    struct reflect_section section;
};

struct pipeline {
    dxl_pipeline pipeline;
    ARRAY_OF(struct pipeline_module) modules;
    const struct stage_plan *plan; /* or NULL */
};

/* The work's notes count as those of the linking itself. */
dxl_bytes api_pipeline_json(struct work *work, const struct pipeline *pipeline);

#endif
