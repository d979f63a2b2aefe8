/* The front end of Direct3D 9: its row of the table. */
#include "lift/front_end.h"

#include "base/directx.h"
#include "base/scan.h"
#include "d3d9/hash.h"
#include "d3d9/listing.h"
#include "lift/sm1/sm1.h"

/* Whatever starts as a version does is taken, so that a version which does not exist is called by its name. */
static bool recognises(dxl_bytes start)
{
    return start.size >= 4 && (load_u32(start.data) & 0xfffefc00) == 0xfffe0000;
}

static void open_stream(struct work *work, struct bytecode *bytecode, bool check_checksum)
{
    (void)check_checksum;
    struct d3d9_program *code = WORK_NEW(work, struct d3d9_program, 1);
    d3d9_program_read(work, bytecode->bytes, code);
    bytecode->bytes = code->bytes;
    bytecode->parsed = code;
}

static bool depends_on(const dxl_options *options)
{
    OPTIONS_EACH (setting, options, SETTING_SLOT) {
        if (setting->key[4] >= DXL_SLOT_SAMPLER_KIND && setting->key[4] <= DXL_SLOT_SHADOW)
            return true;
    }
    return options->alpha_test || options->fog || options->clip_planes || options->sized_points ||
           options->point_sprites || options->flat_shading || options->half_pixel || options->slot_callback ||
           options_have(options, SETTING_LOCATION);
}

static struct ir_program *lift(struct work *work, const struct bytecode *bytecode)
{
    const dxl_options *options = bytecode->options;
    struct ir_program *program = sm1_lift(work, bytecode->parsed, options && depends_on(options) ? options : NULL);
    if (!bytecode->skips_hash)
        d3d9_hash(bytecode->bytes, program->interface.hash);
    if (d3d9_find_comment(bytecode->parsed, "PRES").data)
        work_note(work, DXL_NOTE_ASSUMPTION,
                  "this shader has a preshader, which computes some of its c registers from an effect's parameters "
                  "and is not translated: run it on the CPU, or compile the effect with fxc /Op");
    return program;
}

static void read_metadata(struct work *work, struct bytecode *bytecode, unsigned parts)
{
    sm1_read_metadata(work, bytecode->parsed, &bytecode->metadata, parts);
}

static dxl_bytes list(struct work *work, const struct bytecode *bytecode)
{
    return d3d9_disassemble(work, bytecode->parsed);
}

/* Such as "c12", "i0.x" or "b3". With an index or a space, "b0" is the constant buffer, as it is for any shader. */
static bool find_register(const char **name, uint32_t *buffer, dxl_member *member)
{
    static const char letters[] = {[SM1_FLOATS] = 'c', [SM1_INTEGERS] = 'i', [SM1_BOOLEANS] = 'b', '\0'};
    static const uint8_t kinds[] = {D3D9_REG_CONST, D3D9_REG_INTEGER, D3D9_REG_BOOLEAN};
    static const uint8_t types[] = {D3D_SVT_FLOAT, D3D_SVT_INT, D3D_SVT_BOOL};
    const char *rest = *name, *letter = *rest ? strchr(letters, *rest++) : NULL;
    uint32_t reg;
    if (!letter || !scan_number(&rest, &reg) || (*rest && *rest != '.') ||
        reg >= d3d9_registers[kinds[letter - letters]].count)
        return false;
    *name = rest;
    *buffer = (uint32_t)(letter - letters);
    *member = (dxl_member){.offset = 16 * reg,
                           .type_class = D3D_SVC_VECTOR,
                           .base_type = types[*buffer],
                           .rows = 1,
                           .columns = *buffer == SM1_BOOLEANS ? 1 : 4};
    return true;
}

const struct front_end sm1_front_end = {
    .name = "a shader of Direct3D 9",
    .option = "--disable-d3d9",
    .recognises = recognises,
    .open = IF_READ(READS_D3D9, open_stream),
    .lift = IF_READ(READS_D3D9, lift),
    .read_metadata = IF_READ(READS_D3D9, read_metadata),
    .list = IF_READ(READS_D3D9, list),
    .depends_on = IF_READ(READS_D3D9, depends_on),
    .find_register = IF_READ(READS_D3D9, find_register),
};
