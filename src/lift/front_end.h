/* A front end turns one kind of bytecode into a program and its metadata. Nothing after it knows which one it was. */
#ifndef LIFT_FRONT_END_H
#define LIFT_FRONT_END_H

#include "base/metadata.h"
#include "base/options.h"
#include "ir/ir.h"

/* A shader's file, opened. All zeros stands for a program that has no bytecode, and so no metadata of its own.
 *
 * Reading metadata changes it, so a call works on a copy of one that threads share. To supply a part from elsewhere,
 * fill it in and set its bit in `metadata.parts`: the front end is then never asked for that part. */
struct bytecode {
    const struct front_end *front_end;
    dxl_bytes bytes;            /* without trailing ones. Names point into them */
    const void *parsed;         /* the front end's own */
    const dxl_options *options; /* for the next lift, or NULL */
    bool skips_hash;            /* nothing will read the hash of its next program, so none need be computed */
    struct metadata metadata;
};

/* configure sets these to 0. The row of such a front end still recognises its files, and has no other function. */
#ifndef READS_D3D9
#define READS_D3D9 1
#endif
#ifndef READS_DXBC
#define READS_DXBC 1
#endif
#ifndef READS_DXIL
#define READS_DXIL 1
#endif
#define IF_READ(reads, function) ((reads) ? (function) : NULL)

struct front_end {
    const char *name;   /* as in "this is ..." */
    const char *option; /* of configure, which leaves it out */

    /* Whether a file that starts so is of this kind. */
    bool (*recognises)(dxl_bytes start);

    /* Checks the outline of `bytes`, trims them and sets `parsed`. */
    void (*open)(struct work *work, struct bytecode *bytecode, bool check_checksum);

    /* Gives a finished program, whose resources have no names yet. */
    struct ir_program *(*lift)(struct work *work, const struct bytecode *bytecode);

    /* Fills in those of the parts that the format has. `parts` is a mask of enum metadata_part. */
    void (*read_metadata)(struct work *work, struct bytecode *bytecode, unsigned parts);

    /* Gives the listing, followed by a NUL that `size` leaves out. */
    dxl_bytes (*list)(struct work *work, const struct bytecode *bytecode);

    /* Optional: whether `lift` gives another program under these options than under none. */
    bool (*depends_on)(const dxl_options *options);

    /* Optional: takes the format's own name for a constant's register off `name`, and tells where that lies. */
    bool (*find_register)(const char **name, uint32_t *buffer, dxl_member *member);
};

extern const struct front_end sm1_front_end, sm4_front_end, sm6_front_end;

bool bytecode_is_recognised(dxl_bytes start);

/* Fails, and says what else the file is, unless a front end takes it. */
void bytecode_open(struct work *work, dxl_bytes input, bool check_checksum, struct bytecode *bytecode);

/* Resources get their names only with `with_names`. */
struct ir_program *bytecode_lift(struct work *work, struct bytecode *bytecode, bool with_names);

/* The metadata, with at least these parts. */
const struct metadata *bytecode_metadata(struct work *work, struct bytecode *bytecode, unsigned parts);

#endif
