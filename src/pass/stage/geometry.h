/* The steps from a draw to its pixels that are not tessellation. Each adds to a plan, and works on its last list. */
#ifndef PASS_STAGE_GEOMETRY_H
#define PASS_STAGE_GEOMETRY_H

#include "pass/stage/plan.h"

/* ---- assemble.c ---- */

/* Starts the plan with the input assembler. `next` is the stage that takes its primitives, or NULL. */
void stage_plan_assembly(struct work *work, struct stage_plan *plan, const struct ir_interface *vertex,
                         const struct ir_interface *next, const dxl_options *options);

/* The index at a place in one instance of the draw; without indices, the place. */
ir_ref stage_index(struct code *c, ir_ref place);

/* Whether an index cuts a strip. */
ir_ref stage_is_cut(struct code *c, ir_ref index);

/* ---- vertex.c ---- */

void stage_plan_vertex(struct work *work, struct stage_plan *plan, const struct ir_program *program,
                       const dxl_options *options);

/* ---- geometry.c ---- */

/* The compute shader that reads the list `input`, and writes a list for each of `streams`, a mask. */
struct ir_program *stage_geometry(struct work *work, const struct ir_program *program, enum stage_buffer input,
                                  unsigned streams, const dxl_options *options);

/* Leaves the plan at the stream that is drawn. `lists` gets that one, and each of `streams`. */
void stage_plan_geometry(struct work *work, struct stage_plan *plan, const struct ir_program *program, unsigned streams,
                         struct stage_supply lists[STAGE_STREAMS], const dxl_options *options);

/* ---- capture.c ---- */

/* The streams from which the options capture, as a mask. */
unsigned stage_captured_streams(const dxl_options *options);

/* Copies from the list of each of those. Marks in `last`, which is the stage that fills them, what is captured. */
void stage_plan_capture(struct work *work, struct stage_plan *plan, struct ir_interface *last,
                        const struct stage_supply lists[STAGE_STREAMS], const dxl_options *options);

/* ---- pass_through.c ---- */

/* The vertex shader of the draw, if `last` has a position. Changes the inputs of `pixel`, which may be NULL, that
 * WebGPU's rasterizer would not get right. */
void stage_plan_pass_through(struct work *work, struct stage_plan *plan, const struct ir_interface *last,
                             struct ir_interface *pixel, const dxl_options *options);

#endif
