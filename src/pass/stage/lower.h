/* For WGSL: turns the stages that WebGPU lacks into compute shaders. */
#ifndef PASS_STAGE_LOWER_H
#define PASS_STAGE_LOWER_H

#include "pass/stage/plan.h"

/* Whether WebGPU lacks a stage. */
static inline bool stage_is_missing(dxl_stage stage)
{
    return stage == DXL_STAGE_GEOMETRY || stage == DXL_STAGE_HULL || stage == DXL_STAGE_DOMAIN;
}

/* One such shader by itself. */
struct ir_program *stage_lower(struct work *work, struct ir_program *program, const dxl_options *options);

/* The plan for linked stages, which are indexed by dxl_stage and which it changes; or NULL if they need none. */
struct stage_plan *stage_plan_pipeline(struct work *work, struct ir_program *const *stages, const dxl_options *options);

#endif
