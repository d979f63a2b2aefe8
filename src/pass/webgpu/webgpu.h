/* The passes that make do without what WebGPU lacks. They take vertex, pixel and compute programs. Each may change
 * `program`, and gives it or a new one. */
#ifndef PASS_WEBGPU_WEBGPU_H
#define PASS_WEBGPU_WEBGPU_H

#include "pass/bind.h"
#include "pass/rewrite.h"

/* The locations that every device has between the stages. */
#define WEBGPU_LOCATIONS 16U

/* No device binds more elements of one range, or layers of one texture. A longer one needs a count from the options. */
#define WEBGPU_LONGEST_RANGE 128U

/* Runs those below that the program needs, which it tells from the interface alone. It comes just before pass_bind().
 */
struct ir_program *pass_webgpu(struct work *work, struct ir_program *program, const dxl_options *options);

/* Fails on 64-bit atomics, multisampled UAVs and samples of integers. */
void webgpu_refuse_memory(struct work *work, const struct ir_program *program);

/* Cull distances, the stencil reference and inner coverage. */
struct ir_program *webgpu_varyings(struct work *work, struct ir_program *program, const dxl_options *options);

/* The render target and viewport index of a stage that is not linked. */
struct ir_program *webgpu_slices(struct work *work, struct ir_program *program, const dxl_options *options);

/* Moves what would be just past WebGPU's last location to the one that the position leaves free. */
void webgpu_fit_locations(struct ir_interface *interface);

/* A resource for each register of a range. The rest rely on that. */
struct ir_program *webgpu_ranges(struct work *work, struct ir_program *program, const dxl_options *options);

/* A texture for each layer of a multisampled array. */
struct ir_program *webgpu_layers(struct work *work, struct ir_program *program, const dxl_options *options);

/* Bias, borders, and comparisons with textures that hold no depths. */
struct ir_program *webgpu_samplers(struct work *work, struct ir_program *program, const dxl_options *options);

/* Typed buffers for the textures that WebGPU cannot access as the code does. */
struct ir_program *webgpu_texels(struct work *work, struct ir_program *program, const dxl_options *options);

/* ---- What they share ---- */

/* Notes how the result differs for lack of `feature`, or refuses the shader if the options are strict. */
void webgpu_approximate(struct work *work, const dxl_options *options, const char *feature, const char *difference);

/* Whether `wanted`, the value of a layer or viewport index, names another one than the host is drawing. */
ir_ref webgpu_is_elsewhere(struct code *c, const struct ir_varying *index, ir_ref wanted);

/* A position outside the clip volume. */
ir_ref webgpu_outside(struct code *c);

/* Adds a copy of a resource, and gives its number. */
uint32_t webgpu_add_resource(struct work *work, struct ir_interface *interface, struct ir_resource resource);

/* Gives a resource so many registers of the host's descriptions, unless it has them. This moves the resources. */
void webgpu_describe(struct work *work, struct ir_interface *interface, uint32_t resource, uint32_t registers);

/* Loads one of those registers. */
ir_ref webgpu_description(struct rewriter *r, ir_ref handle, uint32_t index);

/* The resource that an instruction accesses, or NULL. */
static inline struct ir_resource *webgpu_accessed(const struct ir_program *program, const struct ir_insn *insn)
{
    return ir_has(insn, IR_MEMORY) ? ir_resource_of(program, insn->handle) : NULL;
}

/* pass_rewrite(), with every tile resident: so a rule is free to split an access, or to put it under a branch. */
struct ir_program *webgpu_rewrite(struct work *work, const struct ir_program *program, const dxl_options *options,
                                  struct rewrite_rules rules);

#endif
