/* The entry point's inputs and outputs.
 *
 * Vertex and pixel shaders take a struct `in` and return a struct `out`, or a pixel shader its only target. A compute
 * shader takes each built-in as a parameter of its own, since one that varies would make a whole struct vary for WGSL's
 * uniformity analysis. */
#include "emit/wgsl/varyings.h"

#define MOST_CLIP_DISTANCES 8

enum side { VERTEX_IN = 1, VERTEX_OUT = 2, PIXEL_IN = 4, PIXEL_OUT = 8, COMPUTE_IN = 16 };

struct builtin {
    const char *attribute;
    const char *input, *output; /* the paths by which the code names it */
    uint8_t sides;
};

#define MEMBER(name) "in." name, "out." name

static const struct builtin builtins[IR_SYSTEM_COUNT] = {
    [IR_SYSTEM_POSITION] = {"position", MEMBER("position"), VERTEX_OUT | PIXEL_IN},
    [IR_SYSTEM_VERTEX_ID] = {"vertex_index", MEMBER("vertex_id"), VERTEX_IN},
    [IR_SYSTEM_INSTANCE_ID] = {"instance_index", MEMBER("instance_id"), VERTEX_IN},
    [IR_SYSTEM_PRIMITIVE_ID] = {"primitive_index", MEMBER("primitive_id"), PIXEL_IN},
    [IR_SYSTEM_FRONT_FACE] = {"front_facing", MEMBER("front_facing"), PIXEL_IN},
    [IR_SYSTEM_SAMPLE_INDEX] = {"sample_index", MEMBER("sample_index"), PIXEL_IN},
    [IR_SYSTEM_COVERAGE] = {"sample_mask", MEMBER("coverage"), PIXEL_IN | PIXEL_OUT},
    [IR_SYSTEM_DEPTH] = {"frag_depth", MEMBER("depth"), PIXEL_OUT},
    [IR_SYSTEM_THREAD_ID] = {"global_invocation_id", "thread_id", NULL, COMPUTE_IN},
    [IR_SYSTEM_GROUP_ID] = {"workgroup_id", "group_id", NULL, COMPUTE_IN},
    [IR_SYSTEM_THREAD_IN_GROUP] = {"local_invocation_id", "thread_in_group", NULL, COMPUTE_IN},
    [IR_SYSTEM_THREAD_INDEX] = {"local_invocation_index", "thread_index", NULL, COMPUTE_IN},
};

static enum side side_of(const struct ir_interface *interface, bool output)
{
    if (interface->stage == DXL_STAGE_COMPUTE)
        return COMPUTE_IN;
    return (interface->stage == DXL_STAGE_VERTEX ? VERTEX_IN : PIXEL_IN) << output;
}

static bool is_needed(const struct ir_varying *varying)
{
    return varying->used || varying->forced;
}

static struct ir_varying *find_system(const struct wgsl_writer *w, enum ir_system system, bool output)
{
    const struct ir_interface *interface = &w->program->interface;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        if (interface->varyings.items[i].system == system && interface->varyings.items[i].output == output)
            return &interface->varyings.items[i];
    }
    return NULL;
}

static void need_input(struct wgsl_writer *w, enum ir_system system)
{
    struct ir_varying *input = find_system(w, system, false);
    if (!input) {
        input = ARRAY_PUSH(w->work, w->program->interface.varyings);
        *input =
            (struct ir_varying){.semantic = "", .reg = IR_NO_REGISTER, .width = 1, .kind = IR_U32, .system = system};
    }
    input->used = 1;
}

static bool is_per_sample(const struct wgsl_writer *w, const struct ir_insn *evaluation)
{
    return w->program->interface.varyings.items[evaluation->imm].interpolation & IR_PER_SAMPLE;
}

/* WGSL's built-ins take no interpolation mode, so it is `sample_index` that makes a shader run per sample for one. */
static void survey_sample_rate(struct wgsl_writer *w)
{
    const struct ir_interface *interface = &w->program->interface;
    bool per_sample = false, needs_index = false, reads_coverage = false;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *input = &interface->varyings.items[i];
        if (input->output || !is_needed(input))
            continue;
        bool at_sample = input->interpolation & IR_PER_SAMPLE;
        per_sample |= at_sample || input->system == IR_SYSTEM_SAMPLE_INDEX;
        needs_index |= at_sample && wgsl_location_of(input) >= WGSL_MOST_LOCATIONS;
        reads_coverage |= input->system == IR_SYSTEM_COVERAGE;
        if (input->system != IR_SYSTEM_POSITION || !input->used)
            continue;
        if (at_sample)
            work_note(w->work, DXL_NOTE_APPROXIMATION,
                      "the shader runs per sample, but SV_Position may be read at the pixel's centre");
        else if (input->interpolation & IR_CENTROID)
            work_note(w->work, DXL_NOTE_APPROXIMATION, "SV_Position is read at the pixel's centre, not its centroid");
    }
    if (needs_index)
        need_input(w, IR_SYSTEM_SAMPLE_INDEX);
    if (per_sample && reads_coverage)
        work_note(w->work, DXL_NOTE_APPROXIMATION,
                  "SV_Coverage may hold only the sample that is being shaded, and not the whole pixel's");
}

void wgsl_survey_interpolation(struct wgsl_writer *w)
{
    if (w->program->interface.stage != DXL_STAGE_PIXEL)
        return;
    survey_sample_rate(w);
    for (uint32_t i = 1; w->program->traits & IR_INTERPOLATES && i < w->program->insns.count; i++) {
        const struct ir_insn *insn = &w->program->insns.items[i];
        if (insn->op != IR_AT_SAMPLE && insn->op != IR_AT_OFFSET)
            continue;
        w->interpolates = true;
        if (insn->op == IR_AT_SAMPLE || is_per_sample(w, insn))
            need_input(w, IR_SYSTEM_SAMPLE_COUNT);
        if (is_per_sample(w, insn))
            need_input(w, IR_SYSTEM_SAMPLE_INDEX);
    }
}

void wgsl_enable(struct wgsl_writer *w, const char *extension, const char *feature)
{
    wgsl_print(w, "enable %s;\n", extension);
    ir_require(w->work, &w->program->interface, feature);
}

/* On a device that cannot clip, the pixel shader discards instead, by the distances among its inputs. */
static void settle_clipping(struct wgsl_writer *w, struct ir_varying *distance)
{
    if (!options_device_lacks(w->options, "clip-distances")) {
        if (distance->output && distance->used)
            w->clip_distances = (uint8_t)max_u32(w->clip_distances, distance->element + distance->width);
    } else if (distance->output) {
        work_note(
            w->work, DXL_NOTE_APPROXIMATION,
            "without clip-distances it is the pixel shader that clips: link it, or give it the distances as inputs");
    } else if (distance->location < WGSL_MOST_LOCATIONS) {
        w->clips_by_discard = true;
        distance->used = (uint8_t)((1U << distance->width) - 1);
    }
}

void wgsl_enable_varyings(struct wgsl_writer *w)
{
    struct ir_interface *interface = &w->program->interface;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        struct ir_varying *varying = &interface->varyings.items[i];
        if (varying->system == IR_SYSTEM_CLIP_DISTANCE)
            settle_clipping(w, varying);
        if (varying->system == IR_SYSTEM_PRIMITIVE_ID && is_needed(varying) && interface->stage == DXL_STAGE_PIXEL)
            wgsl_enable(w, "primitive_index", "primitive-index");
        if (varying->blend_source == 2)
            wgsl_enable(w, "dual_source_blending", "dual-source-blending");
    }
    assert(w->clip_distances <= MOST_CLIP_DISTANCES);
    if (w->clip_distances)
        wgsl_enable(w, "clip_distances", "clip-distances");
}

/* ---- Declarations ---- */

static void put_interpolation(struct wgsl_writer *w, const struct wgsl_location *location)
{
    unsigned mode = location->interpolation;
    if (!mode)
        return;
    const struct ir_interface *interface = &w->program->interface;
    bool may_differ = location->kind == IR_F32 && interface->stage == DXL_STAGE_PIXEL && !interface->linked;
    if (may_differ)
        work_note(w->work, DXL_NOTE_ASSUMPTION,
                  "an input has its own interpolation mode, which WebGPU wants on the vertex shader's output too: "
                  "`dxbc-lift link` sees to that");
    if (mode & IR_FLAT) {
        if (may_differ)
            work_note(w->work, DXL_NOTE_ASSUMPTION,
                      "a flat input is a vec4f, which does not fit a vertex shader that packs an integer into the "
                      "same register: `dxbc-lift link` sees to that");
        wgsl_put(w, "@interpolate(flat) ");
        return;
    }
    wgsl_put(w, mode & IR_NO_PERSPECTIVE ? "@interpolate(linear" : "@interpolate(perspective");
    /* The default, `center`, is left out: wgpu does not match a stage that states it with one that does not. */
    if (mode & (IR_CENTROID | IR_PER_SAMPLE))
        wgsl_put(w, mode & IR_PER_SAMPLE ? ", sample" : ", centroid");
    wgsl_put(w, ") ");
}

/* Gives a system value that WGSL has no built-in for its stand-in, if it is an input. */
static void stand_in(struct wgsl_writer *w, const struct ir_varying *varying, struct wgsl_port *port)
{
    if (varying->system == IR_SYSTEM_SAMPLE_COUNT) {
        port->name = wgsl_own_name(w, "opaque(sample_count)");
    } else if (varying->output) {
        work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL has no output %s: it is left out", varying->semantic);
        return;
    } else {
        work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL has no input %s: it reads 0", varying->semantic);
        port->name = wgsl_own_name(w, work_format(w->work, "%s(opaque(0u))", wgsl_type(varying->kind, varying->width)));
    }
    w->helpers[WGSL_OPAQUE] |= 1U << 1;
}

/* Declares a member or a parameter, which the code names by `path`. */
static void put_member(struct wgsl_writer *w, struct wgsl_name path, bool output, enum ir_kind kind, unsigned width)
{
    size_t skipped = w->program->interface.stage == DXL_STAGE_COMPUTE ? 0 : strlen(output ? "out." : "in.");
    wgsl_put_name(w, (struct wgsl_name){path.chars + skipped, path.size - (uint32_t)skipped});
    wgsl_put(w, ": ");
    wgsl_put_type(w, kind, width);
}

/* Sets the port of a system value. If that is built in, prints it as a member or parameter after `before`. */
static bool declare_system(struct wgsl_writer *w, uint32_t index, const char *before)
{
    const struct ir_varying *varying = &w->program->interface.varyings.items[index];
    const struct builtin *builtin = &builtins[varying->system];
    enum side side = side_of(&w->program->interface, varying->output);
    struct wgsl_port *port = &w->ports[index];
    *port = (struct wgsl_port){.kind = varying->kind, .width = varying->width};
    if (!(builtin->sides & side)) {
        if (varying->system != IR_SYSTEM_CLIP_DISTANCE || !varying->output)
            stand_in(w, varying, port);
        return false;
    }
    port->name = wgsl_own_name(w, varying->output ? builtin->output : builtin->input);
    wgsl_put(w, before);
    wgsl_put(w, "@builtin(");
    wgsl_put(w, builtin->attribute);
    wgsl_put(w, ") ");
    if (side == VERTEX_OUT)
        wgsl_put(w, "@invariant ");
    put_member(w, port->name, varying->output, port->kind, port->width);
    return true;
}

struct members {
    struct wgsl_location locations[WGSL_MOST_LOCATIONS];
    uint32_t declared, written; /* masks of locations */
    struct wgsl_name names[WGSL_MOST_LOCATIONS];
    uint8_t name_of[WGSL_MOST_LOCATIONS]; /* of each written location, in `names` */
    uint8_t name_count;
};

static void declare_located(struct wgsl_writer *w, uint32_t index, uint32_t at, struct members *members)
{
    const struct ir_varying *varying = &w->program->interface.varyings.items[index];
    const struct wgsl_location *location = &members->locations[at];
    if (!(members->written >> at & 1)) {
        struct wgsl_name name =
            wgsl_name_member(w, varying, location->varyings > 1, members->names, members->name_count);
        members->written |= 1U << at;
        members->name_of[at] = members->name_count;
        members->names[members->name_count++] = name;
        if (varying->blend_source)
            wgsl_put(w, "    @location(0) @blend_src(");
        else
            wgsl_put(w, "    @location(");
        wgsl_put_number(w, at);
        wgsl_put(w, ") ");
        put_interpolation(w, location);
        put_member(w, name, varying->output, location->kind, location->width);
        wgsl_put(w, ",\n");
    }
    w->ports[index] = (struct wgsl_port){members->names[members->name_of[at]], location->kind, location->width,
                                         varying->component, location->varyings > 1};
}

static void complete_vertex_output(struct wgsl_writer *w)
{
    const struct ir_varying *position = find_system(w, IR_SYSTEM_POSITION, true);
    if (!position || !position->used) {
        work_note(w->work, DXL_NOTE_APPROXIMATION, "the vertex shader writes no position, which WGSL needs: it is 0");
        wgsl_put(w, "    @builtin(position) position: vec4f,\n");
    }
    if (w->clip_distances)
        wgsl_print(w, "    @builtin(clip_distances) clip_distances: array<f32, %u>,\n", w->clip_distances);
}

/* Returns false, having written nothing, if the struct would be empty. */
static bool declare_struct(struct wgsl_writer *w, bool output)
{
    const struct ir_interface *interface = &w->program->interface;
    struct members members;
    members.declared = wgsl_locations(interface, output, members.locations);
    members.written = 0;
    members.name_count = 0;

    uint32_t start = wgsl_position(w);
    wgsl_put(w, output ? "struct Output {\n" : "struct Input {\n");
    uint32_t empty = wgsl_position(w);
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *varying = &interface->varyings.items[i];
        uint32_t at = wgsl_location_of(varying);
        if (varying->output != output)
            continue;
        if (at < WGSL_MOST_LOCATIONS && (members.declared >> at & 1))
            declare_located(w, i, at, &members);
        else if (is_needed(varying) && declare_system(w, i, "    "))
            wgsl_put(w, ",\n");
    }
    if (side_of(interface, output) == VERTEX_OUT)
        complete_vertex_output(w);
    if (wgsl_position(w) == empty) {
        w->at -= empty - start;
        return false;
    }
    wgsl_put(w, "}\n\n");
    return true;
}

static void open_compute_main(struct wgsl_writer *w)
{
    const struct ir_interface *interface = &w->program->interface;
    const uint32_t *size = interface->group_size;
    wgsl_print(w, "@compute @workgroup_size(%u, %u, %u)", size[0], size[1], size[2]);
    wgsl_put_wave_size(w);
    wgsl_put(w, "\nfn main(");
    const char *before = "";
    bool lacks_index = w->broadcasts;
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        if (interface->varyings.items[i].used && declare_system(w, i, before)) {
            lacks_index &= interface->varyings.items[i].system != IR_SYSTEM_THREAD_INDEX;
            before = ",\n        ";
        }
    }
    if (lacks_index)
        wgsl_print(w, "%s@builtin(local_invocation_index) thread_index: u32", before);
    wgsl_put_lane_parameters(w, lacks_index ? ",\n        " : before);
    wgsl_put(w, ") {\n");
}

/* Direct3D's position has the clip w, and WGSL's its reciprocal. */
static void repair_position(struct wgsl_writer *w)
{
    const struct ir_varying *position = find_system(w, IR_SYSTEM_POSITION, false);
    if (!position || !(position->used & 8))
        return;
    wgsl_put(w, "    let position = vec4f(in.position.xyz, 1.0 / in.position.w);\n");
    w->ports[position - w->program->interface.varyings.items].name = wgsl_own_name(w, "position");
}

static void clip_by_discard(struct wgsl_writer *w)
{
    for (uint32_t i = 0; i < w->program->interface.varyings.count; i++) {
        const struct ir_varying *distance = &w->program->interface.varyings.items[i];
        for (unsigned component = 0; distance->system == IR_SYSTEM_CLIP_DISTANCE && component < distance->width;
             component++) {
            if (w->options->clip_distances >> (distance->element + component) & 1)
                wgsl_print(w, "    if %s.%c < 0 { discard; }\n", w->ports[i].name.chars,
                           "xyzw"[w->ports[i].first + component]);
        }
    }
}

/* Whether it can show when the depth and stencil tests run: the shader writes memory, or has a say in their inputs. */
static bool depends_on_early_tests(const struct ir_program *program)
{
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct ir_insn *insn = &program->insns.items[i];
        bool writes = insn->op == IR_STORE || insn->op == IR_WRITE || insn->op == IR_ATOMIC || insn->op == IR_COUNTER;
        if (insn->op == IR_DISCARD || (writes && ir_resource_of(program, insn->handle)) ||
            (insn->op == IR_OUTPUT && program->interface.varyings.items[insn->imm].system != IR_SYSTEM_NONE))
            return true;
    }
    return false;
}

/* The output of a pixel shader that has only one, a whole target, and ends in writing it. Else NULL. */
static const struct ir_insn *sole_result(const struct wgsl_writer *w)
{
    const struct ir_program *program = w->program;
    const struct tree_node *nodes = w->tree->nodes.items, *last = &ARRAY_LAST(w->tree->nodes);
    uint32_t outputs = 0, returns = 0;
    for (uint32_t i = 0; i < program->interface.varyings.count; i++)
        outputs += program->interface.varyings.items[i].output;
    for (const struct tree_node *node = nodes; node <= last; node++)
        returns += node->kind == TREE_RETURN;
    if (outputs != 1 || returns != 1 || last == nodes || last->kind != TREE_RETURN || last[-1].kind != TREE_CODE)
        return NULL;
    const struct ir_block *block = &program->blocks.items[last[-1].block];
    const struct ir_insn *output = &program->insns.items[block->end - 1];
    if (block->first == block->end || output->op != IR_OUTPUT)
        return NULL;
    for (const struct ir_insn *insn = program->insns.items; insn < program->insns.items + program->insns.count;
         insn++) {
        if (insn->op == IR_OUTPUT && insn != output)
            return NULL;
    }
    const struct ir_varying *target = &program->interface.varyings.items[output->imm];
    const struct wgsl_port *port = &w->ports[output->imm];
    bool is_whole = port->name.size && port->width == ir_width(output->written);
    return is_whole && target->system == IR_SYSTEM_NONE && !target->blend_source ? output : NULL;
}

void wgsl_open_main(struct wgsl_writer *w)
{
    const struct ir_interface *interface = &w->program->interface;
    w->ports = WORK_ZEROED(w->work, struct wgsl_port, interface->varyings.count);
    w->depth = 1;
    const struct ir_varying *count = find_system(w, IR_SYSTEM_SAMPLE_COUNT, false);
    if (count && count->used)
        wgsl_print(w, "@id(%u) override sample_count%s;\n\n", WGSL_SAMPLE_COUNT_ID,
                   w->options->sample_count ? work_format(w->work, " = %uu", w->options->sample_count) : ": u32");
    if (interface->stage == DXL_STAGE_COMPUTE) {
        open_compute_main(w);
        return;
    }

    bool is_pixel = interface->stage == DXL_STAGE_PIXEL;
    bool has_inputs = declare_struct(w, false);
    uint32_t before_outputs = wgsl_position(w);
    w->has_outputs = declare_struct(w, true);
    const struct ir_insn *result = is_pixel && w->has_outputs ? sole_result(w) : NULL;
    if (result) {
        w->at = w->text.chars.items + before_outputs;
        w->has_outputs = false;
    }
    wgsl_put(w, is_pixel ? "@fragment\nfn main(" : "@vertex\nfn main(");
    wgsl_put(w, has_inputs ? "in: Input" : "");
    wgsl_put_lane_parameters(w, has_inputs ? ",\n        " : "");
    wgsl_put(w, ")");
    if (result) {
        wgsl_put(w, " -> @location(");
        wgsl_put_number(w, wgsl_location_of(&interface->varyings.items[result->imm]));
        wgsl_put(w, ") ");
        wgsl_put_type(w, w->ports[result->imm].kind, w->ports[result->imm].width);
    }
    w->returns_target = result != NULL;
    wgsl_put(w, w->has_outputs ? " -> Output {\n    var out: Output;\n" : " {\n");
    if (is_pixel)
        repair_position(w);
    if (w->clips_by_discard)
        clip_by_discard(w);
    if (is_pixel && interface->early_depth && depends_on_early_tests(w->program))
        work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL cannot force the depth and stencil tests to run early");
}

/* ---- Code ---- */

/* Prints what fills components of a location beside a varying: what they hold, or zeros if nothing else is there. */
static void put_other_components(struct wgsl_writer *w, const struct wgsl_port *port, unsigned first, unsigned end)
{
    if (port->shared) {
        wgsl_put_name(w, port->name);
        wgsl_swizzle(w, ir_ref_of(0, IR_XYZW >> 2 * first, end - first), port->width);
        return;
    }
    for (unsigned component = first; component < end; component++) {
        wgsl_put(w, component > first ? ", " : "");
        wgsl_put(w, port->kind == IR_F32 ? "0.0" : "0");
    }
}

static void write_port(struct wgsl_writer *w, const struct wgsl_port *port, ir_ref value)
{
    unsigned width = ir_width(value);
    unsigned end = port->first + width;
    bool is_part = width > 1 && width < port->width;
    wgsl_indent(w);
    wgsl_put_name(w, port->name);
    if (width == 1)
        wgsl_swizzle(w, ir_ref_of(0, port->first, 1), port->width);
    wgsl_put(w, " = ");
    if (is_part)
        wgsl_open_constructor(w, port->kind, port->width);
    if (is_part && port->first) {
        put_other_components(w, port, 0, port->first);
        wgsl_put(w, ", ");
    }
    if (is_part)
        wgsl_components(w, value, port->kind);
    else
        wgsl_operand(w, value, port->kind, WGSL_LOOSE);
    if (is_part && end < port->width) {
        wgsl_put(w, ", ");
        put_other_components(w, port, end, port->width);
    }
    if (is_part)
        wgsl_put(w, ")");
    wgsl_put(w, ";\n");
}

void wgsl_write_output(struct wgsl_writer *w, const struct ir_insn *insn)
{
    const struct ir_varying *varying = &w->program->interface.varyings.items[insn->imm];
    bool clips = varying->system == IR_SYSTEM_CLIP_DISTANCE && w->clip_distances;
    if (w->ports[insn->imm].name.size)
        write_port(w, &w->ports[insn->imm], insn->written);
    for (unsigned component = 0; clips && component < varying->width; component++) {
        wgsl_indent(w);
        wgsl_print(w, "out.clip_distances[%u] = ", varying->element + component);
        wgsl_operand(w, ir_slice(insn->written, component, 1), IR_F32, WGSL_LOOSE);
        wgsl_put(w, ";\n");
    }
}

void wgsl_interpolate(struct wgsl_writer *w, const struct ir_insn *insn)
{
    const struct wgsl_port *port = &w->ports[insn->imm];
    if (insn->op == IR_AT_CENTROID) {
        work_note(w->work, DXL_NOTE_APPROXIMATION,
                  "WGSL cannot evaluate an input at the centroid: it is read as it is");
    } else {
        work_note(w->work, DXL_NOTE_APPROXIMATION,
                  "WGSL cannot evaluate an input at a sample or an offset: it is extrapolated from its derivatives");
        wgsl_call_helper(w, insn->op == IR_AT_SAMPLE ? WGSL_AT_SAMPLE : WGSL_AT_OFFSET, insn->width);
    }
    /* What is interpolated at the sample is first taken back to the centre. */
    bool recentres = insn->op != IR_AT_CENTROID && is_per_sample(w, insn);
    if (recentres)
        wgsl_call_helper(w, WGSL_AT_OFFSET, insn->width);
    if (port->kind != IR_F32)
        wgsl_open_cast(w, port->kind, IR_F32, insn->width);
    wgsl_put_name(w, port->name);
    wgsl_swizzle(w, ir_ref_of(0, IR_XYZW >> 2 * port->first, insn->width), port->width);
    if (port->kind != IR_F32)
        wgsl_put(w, ")");
    if (recentres) {
        wgsl_put(w, ", -");
        wgsl_call_helper(w, WGSL_SAMPLE_OFFSET, 1);
        wgsl_put(w, "in.sample_index))");
    }
    if (insn->op != IR_AT_CENTROID) {
        wgsl_argument(w, insn->place, ir_operand_kind(w->program, insn, 0));
        wgsl_put(w, ")");
    }
}
