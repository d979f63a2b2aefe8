/* Checks a container's header and finds its chunks, or says what else the file is. */
#include "dxbc/container.h"

#include "base/encoding.h"
#include "base/options.h"

#define IS_DXIL "this is DXIL (Shader Model 6), and only DXBC will do here"
#define IS_BITCODE "this is LLVM bitcode or DXIL without its container: give the whole file that DXC wrote"
#define IS_DEBUG_DXIL "this is the debug information of a DXIL shader: give the shader itself"
#define IS_EFFECT "this is a compiled effect, which holds several shaders: use `dxbc-lift batch`"
#define IS_LIBRARY "this is a shader library, which has no entry point: link it into a shader with ID3D11Linker first"

#define LIBRARY_STAGE 0xfff0

_Noreturn static void refuse(struct work *work, uint32_t offset, const char *reason)
{
    work->place.offset = offset;
    work_fail(work, DXL_ERROR_NOT_DXBC, "%s", reason);
}

static const char *describe_other_file(const uint8_t *data, size_t size)
{
    if (!size)
        return "the input is empty: expected a compiled shader";
    uint32_t magic = size >= 4 ? load_u32(data) : 0;
    if (magic == 0xfeff0901)
        return "this is a Direct3D 9 effect, not one shader: `dxbc-lift batch FILE --extract` takes its shaders out";
    if (magic >> 16 == 0xfeff)
        return IS_EFFECT;
    if (magic == DXBC_TAG('B', 'C', 0xc0, 0xde) || magic == DXBC_TAG('D', 'X', 'I', 'L'))
        return IS_BITCODE;
    if (magic == 0x07230203)
        return "this is already SPIR-V, not DXBC: SPIRV-Cross, Tint and naga translate it further";
    if (encoding_is_text((dxl_bytes){data, size}))
        return "this is text, not a compiled shader: compile HLSL with fxc or DXC first, or give a listing "
               "to `dxbc-lift assemble`";
    return "this is not a compiled shader, which starts with \"DXBC\" or with a version of Direct3D 9";
}

static uint32_t read_total_size(struct work *work, const uint8_t *data, size_t size)
{
    if (size < 4 || load_u32(data) != DXBC_MAGIC)
        refuse(work, 0, describe_other_file(data, size));
    if (size < DXBC_HEADER_SIZE) {
        work->place.offset = (uint32_t)size;
        work_fail(work, DXL_ERROR_MALFORMED, "the file is truncated inside its header: get a whole copy");
    }
    work->place.offset = DXBC_HEADER_VERSION;
    if (load_u32(data + DXBC_HEADER_VERSION) != 1)
        work_fail(work, DXL_ERROR_MALFORMED, "the container's version is not 1: the file is damaged");

    work->place.offset = DXBC_HEADER_TOTAL_SIZE;
    uint32_t total = load_u32(data + DXBC_HEADER_TOTAL_SIZE);
    if (total > size)
        work_fail(work, DXL_ERROR_MALFORMED, "the container is truncated to %u of its %u bytes: get a whole copy",
                  (uint32_t)size, total);
    if (total > work->limits.container_size)
        work_fail(work, DXL_ERROR_LIMIT, "the container has %u bytes, past the limit of %u (--max-size)", total,
                  work->limits.container_size);
    if (total < DXBC_HEADER_SIZE)
        work_fail(work, DXL_ERROR_MALFORMED, "the container's size, %u, is less than its header's", total);
    return total;
}

/* Where a chunk that translation needs is kept, or NULL. */
static struct dxbc_chunk *needed_chunk(struct dxbc_container *container, uint32_t tag)
{
    switch (tag) {
    case DXBC_TAG('S', 'H', 'D', 'R'):
    case DXBC_TAG('S', 'H', 'E', 'X'):
        return &container->code;
    case DXBC_TAG('D', 'X', 'I', 'L'):
        return &container->dxil;
    case DXBC_TAG('I', 'S', 'G', 'N'):
    case DXBC_TAG('I', 'S', 'G', '1'):
        return &container->signatures[DXBC_INPUTS];
    case DXBC_TAG('O', 'S', 'G', 'N'):
    case DXBC_TAG('O', 'S', 'G', '5'):
    case DXBC_TAG('O', 'S', 'G', '1'):
        return &container->signatures[DXBC_OUTPUTS];
    case DXBC_TAG('P', 'C', 'S', 'G'):
    case DXBC_TAG('P', 'S', 'G', '1'):
        return &container->signatures[DXBC_PATCH_CONSTANTS];
    default:
        return NULL;
    }
}

/* The same for the chunks that only inform, and may be damaged without harm. */
static struct dxbc_chunk *optional_chunk(struct dxbc_container *container, uint32_t tag)
{
    switch (tag) {
    case DXBC_TAG('R', 'D', 'E', 'F'):
        return &container->rdef;
    case DXBC_TAG('I', 'F', 'C', 'E'):
        return &container->ifce;
    case DXBC_TAG('S', 'F', 'I', '0'):
        return &container->features;
    case DXBC_TAG('S', 'T', 'A', 'T'):
        return &container->statistics;
    default:
        return NULL;
    }
}

/* What a container without a program is, if this chunk tells; else NULL. */
static const char *describe_other_chunk(uint32_t tag)
{
    switch (tag) {
    case DXBC_TAG('I', 'L', 'D', 'B'):
        return IS_DEBUG_DXIL;
    case DXBC_TAG('F', 'X', '1', '0'):
        return IS_EFFECT;
    case DXBC_TAG('L', 'I', 'B', 'F'):
    case DXBC_TAG('L', 'I', 'B', 'H'):
        return IS_LIBRARY;
    default:
        return NULL;
    }
}

static void find_chunks(struct work *work, struct dxbc_container *container)
{
    work->place.offset = DXBC_HEADER_CHUNK_COUNT;
    uint32_t count = load_u32(container->data + DXBC_HEADER_CHUNK_COUNT);
    if (count > (container->size - DXBC_HEADER_SIZE) / 4)
        work_fail(work, DXL_ERROR_MALFORMED, "a table of %u chunks does not fit: the file is damaged", count);

    const char *other = NULL;
    uint32_t other_offset = DXBC_HEADER_CHUNK_COUNT;
    for (uint32_t i = 0; i < count; i++) {
        work->place.offset = DXBC_HEADER_SIZE + i * 4;
        uint32_t offset = load_u32(container->data + work->place.offset);
        if (offset > container->size - DXBC_CHUNK_HEADER_SIZE)
            work_fail(work, DXL_ERROR_MALFORMED, "chunk %u starts outside the container: the file is damaged", i);

        const uint8_t *header = container->data + offset;
        struct dxbc_chunk chunk = {header + DXBC_CHUNK_HEADER_SIZE, load_u32(header + 4), load_u32(header)};
        bool fits = chunk.size <= container->size - DXBC_CHUNK_HEADER_SIZE - offset;
        struct dxbc_chunk *slot = needed_chunk(container, chunk.tag);
        if (slot && !fits) {
            work->place.offset = offset;
            work_fail(work, DXL_ERROR_MALFORMED, "the %.4s chunk ends outside the container: the file is damaged",
                      (const char *)header);
        }
        if (!slot)
            slot = optional_chunk(container, chunk.tag);
        if (slot && fits && !slot->data)
            *slot = chunk;
        if (!slot && !other && (other = describe_other_chunk(chunk.tag)))
            other_offset = offset;
    }
    if (!container->code.data && !container->dxil.data)
        refuse(work, other_offset,
               other
                   ? other
                   : "this container has no SHDR, SHEX or DXIL chunk, so no program; it may be a root signature or an "
                     "input signature: give the shader itself");
}

static void read_version(struct work *work, struct dxbc_container *container)
{
    work->place.offset = dxbc_chunk_offset(container, &container->code);
    if (container->code.size < 8)
        work_fail(work, DXL_ERROR_MALFORMED, "the program is truncated inside its header: the file is damaged");
    uint32_t version = load_u32(container->code.data);
    uint32_t stage = version >> 16;
    uint32_t model = version & 0xff;
    if (stage == LIBRARY_STAGE)
        refuse(work, work->place.offset, IS_LIBRARY);
    if (stage > DXL_STAGE_COMPUTE)
        work_fail(work, DXL_ERROR_MALFORMED, "%u is not a shader stage: the file is damaged", stage);
    if (!dxbc_is_model(model))
        work_fail(work, DXL_ERROR_MALFORMED, "Shader Model %u.%u is not one of 4.0 to 5.1: the file is damaged",
                  model >> 4, model & 15);
    container->stage = (dxl_stage)stage;
    container->model = (enum dxbc_model)model;
}

void dxbc_container_find_chunks(struct work *work, const void *data, size_t size, struct dxbc_container *container)
{
    work_leave_place(work);
    *container = (struct dxbc_container){.data = data, .size = read_total_size(work, data, size)};
    find_chunks(work, container);
}

bool dxbc_container_has_dxil(dxl_bytes start)
{
    const uint8_t *data = start.data;
    if (start.size < DXBC_HEADER_SIZE || load_u32(data) != DXBC_MAGIC)
        return false;
    bool has_dxil = false;
    uint32_t count = load_u32(data + DXBC_HEADER_CHUNK_COUNT);
    for (size_t i = 0; i < count && i < (start.size - DXBC_HEADER_SIZE) / 4; i++) {
        uint32_t offset = load_u32(data + DXBC_HEADER_SIZE + i * 4);
        uint32_t tag = offset <= start.size - 4 ? load_u32(data + offset) : 0;
        if (tag == DXBC_TAG('S', 'H', 'D', 'R') || tag == DXBC_TAG('S', 'H', 'E', 'X'))
            return false;
        has_dxil |= tag == DXBC_TAG('D', 'X', 'I', 'L');
    }
    return has_dxil;
}

void dxbc_container_read(struct work *work, const void *data, size_t size, struct dxbc_container *container)
{
    dxbc_container_find_chunks(work, data, size, container);
    if (!container->code.data)
        refuse(work, dxbc_chunk_offset(container, &container->dxil) - DXBC_CHUNK_HEADER_SIZE, IS_DXIL);
    read_version(work, container);
    work_leave_place(work);
}
