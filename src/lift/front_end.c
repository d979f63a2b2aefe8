/* The table of front ends. */
#include "lift/front_end.h"

#include "lift/layouts.h"

#define CACHE_LINE 64U
#define PREFETCHED 2048U

/* The first that recognises a file takes it. The last also gets what none does, and says what that is instead. */
static const struct front_end *const front_ends[] = {&sm1_front_end, &sm6_front_end, &sm4_front_end};

static const struct front_end *front_end_of(dxl_bytes start)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(front_ends) && !front_ends[row]->recognises(start))
        row++;
    return front_ends[row];
}

bool bytecode_is_recognised(dxl_bytes start)
{
    /* This is the first look at a shader, which is rarely in the cache. A small one is read in leaps. */
    for (size_t at = 0; at < start.size && at < PREFETCHED; at += CACHE_LINE)
        __builtin_prefetch((const char *)start.data + at);
    return front_end_of(start)->recognises(start);
}

void bytecode_open(struct work *work, dxl_bytes input, bool check_checksum, struct bytecode *bytecode)
{
    *bytecode = (struct bytecode){.front_end = front_end_of(input), .bytes = input};
    if (!bytecode->front_end->open && !bytecode->front_end->recognises(input))
        work_fail(work, DXL_ERROR_NOT_DXBC, "this is not a compiled shader");
    if (!bytecode->front_end->open)
        work_fail(work, DXL_ERROR_NOT_DXBC, "this is %s, which this build does not read: configure it without %s",
                  bytecode->front_end->name, bytecode->front_end->option);
    bytecode->front_end->open(work, bytecode, check_checksum);
}

struct ir_program *bytecode_lift(struct work *work, struct bytecode *bytecode, bool with_names)
{
    struct ir_program *program = bytecode->front_end->lift(work, bytecode);
    if (with_names)
        lift_names(work, &program->interface, bytecode_metadata(work, bytecode, METADATA_BINDINGS)->bindings);
    return program;
}

const struct metadata *bytecode_metadata(struct work *work, struct bytecode *bytecode, unsigned parts)
{
    parts &= ~bytecode->metadata.parts;
    if (parts && bytecode->front_end)
        bytecode->front_end->read_metadata(work, bytecode, parts);
    bytecode->metadata.parts |= parts;
    return &bytecode->metadata;
}
