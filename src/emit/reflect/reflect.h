/* Reflection as data, and as JSON that is printed from that data alone. */
#ifndef EMIT_REFLECT_REFLECT_H
#define EMIT_REFLECT_REFLECT_H

#include "dxbclift-reflect.h"
#include "ir/ir.h"

#define REFLECT_SIGNATURES 3
#define REFLECT_JSON_VERSION 1

/* Each private struct starts with the public one, so an accessor finds its list by a cast. */

struct reflect_members {
    const struct reflect_member *items;
    uint32_t count;
};

struct reflect_member {
    dxl_member member;
    struct reflect_members members;
};

struct reflect_layout {
    dxl_layout layout;
    struct reflect_members members;
};

/* What the container says, whatever the target. */
struct reflect_source {
    ARRAY_OF(dxl_signature_element) signatures[REFLECT_SIGNATURES];
    ARRAY_OF(struct reflect_layout) layouts;
    ARRAY_OF(dxl_class_type) class_types;
    ARRAY_OF(dxl_class_instance) class_instances;
    ARRAY_OF(dxl_class_choice) class_choices;
};

struct reflection {
    dxl_reflection shader;
    const struct reflect_source *source;
    ARRAY_OF(dxl_varying) varyings, locations;
    ARRAY_OF(dxl_binding) bindings, push_constants;
    ARRAY_OF(dxl_constant) overrides, steering_words;
    ARRAY_OF(dxl_sampler_pair) sampler_pairs;
    ARRAY_OF(dxl_requirement) requirements;
    ARRAY_OF(dxl_limit) limits;
};

/* Describes a program that has been emitted for `target`. The caller adds the code, the source and the steering words.
 */
struct reflection *reflect_program(struct work *work, const struct ir_program *program, dxl_target target);

/* "pixel", "vertex" and so on, by dxl_stage. */
extern const char *const reflect_stage_names[DXL_STAGE_COMPUTE + 1];

dxl_scalar reflect_scalar(enum ir_kind kind);

/* Steps of reflect_program(). The limits come last, as they count the rest. */
void reflect_bindings(struct work *work, const struct ir_program *program, struct reflection *reflection);
void reflect_limits(struct work *work, struct reflection *reflection);

/* One target's part of the document: a reflection with its notes, or else an error. */
struct reflect_section {
    dxl_target target;
    const struct reflection *reflection;
    ARRAY_OF(struct work_note) notes;
    const char *error;
};

/* At least one section has a reflection. */
dxl_bytes reflect_json(struct work *work, const struct reflect_section *sections, uint32_t count);

#endif
