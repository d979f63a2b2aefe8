/* A triangle or quad is a frame around a regular lattice. Its sides run clockwise, in the order of their factors:
 *
 *      (0,0) ---1--> (1,0)       A row is a side of the rim, or the line of the lattice that faces it. Points are
 *        ^  +-+-+-+-+  |         numbered along the rim from the start of side 0, and then through the lattice.
 *        0  +-+-+-+-+  2         Each segment of a row makes one triangle of the frame with a point of the other
 *        |  +-+-+-+-+  v         row. Those come first, and then two triangles for each cell of the lattice.
 *      (0,1) <--3--- (1,1)
 *
 * A point of the lattice is named from a side: so many steps `along` it, and so many `inward`, both from 1. A
 * triangle's lattice is three kites, one at the start of each side and reaching to its middle; each is a grid in those
 * two steps.
 *
 * All arithmetic is on integers, with 0x10000 for 1, so that no GPU's rounding can open a crack. */
#include "pass/stage/pattern.h"

/* ---- Factors ---- */

/* Goes by the bits, as WGSL need not keep NaN or denormals. */
static ir_ref is_positive(struct code *c, ir_ref factor)
{
    return CODE_U(c, "factor - 1 < 0x7f800000", factor);
}

static ir_ref fixed_factor(struct code *c, ir_ref factor, enum ir_partitioning partitioning)
{
    uint32_t least = float_to_bits(partitioning == IR_PARTITION_EVEN ? 2 : 1);
    uint32_t most = float_to_bits(partitioning == IR_PARTITION_ODD ? 63 : 64);
    ir_ref positive = is_positive(c, factor);
    ir_ref clamped = CODE_U(c, "positive ? umin(umax(factor, #least), #most) : #least", positive, factor, least, most);
    if (partitioning < IR_PARTITION_ODD) /* for pow2, the compiler has already rounded */
        return CODE_U(c, "ftou(ceil(clamped)) << 16", clamped);
    return CODE_U(c, "ftou(round(clamped * 65536))", clamped);
}

static struct pattern_scale scale_of(struct code *c, ir_ref factor, enum ir_partitioning partitioning)
{
    ir_ref segments = CODE_U(c, "(factor + 0xffff) >> 16", factor);
    if (partitioning == IR_PARTITION_ODD)
        segments = CODE_U(c, "segments | 1", segments);
    if (partitioning == IR_PARTITION_EVEN)
        segments = CODE_U(c, "segments + (segments & 1)", segments);
    return (struct pattern_scale){factor, segments};
}

/* ---- The ruler ----
 *
 * Both halves of a row grow alike, by halving their segments from the corner on, and then starting over. So a half's
 * segments are the leaves of a complete binary tree: 2 ^ `level`, of which the first `halved` have become two each. */

struct ruler {
    ir_ref level, halved;
};

static struct ruler ruler_of(struct code *c, ir_ref segments)
{
    ir_ref leaves = CODE_U(c, "umax(segments >> 1, 1)", segments);
    ir_ref level = CODE_U(c, "ufind_msb(leaves)", leaves);
    return (struct ruler){level, CODE_U(c, "leaves - (1 << level)", leaves, level)};
}

/* Where a point of a row lies: a blend of its places with all the segments and with two fewer, when the latest point
 * of each half still lay on its neighbour. Only the first half is computed, which makes the row symmetric. */
static ir_ref place(struct code *c, struct pattern_scale scale, ir_ref step)
{
    ir_ref factor = scale.factor, fine = scale.segments;
    ir_ref coarse = CODE_U(c, "umax(fine, 3) - 2", fine);
    ir_ref halved = ruler_of(c, coarse).halved;
    ir_ref near = CODE_U(c, "umin(step, fine - step)", step, fine);
    ir_ref before = CODE_U(c, "near > (coarse > 1 ? 2 * halved + 1 : 0) ? near - 1 : near", near, coarse, halved);
    ir_ref from = CODE_U(c, "before * ((0x10000 + (coarse >> 1)) / coarse)", before, coarse);
    ir_ref to = CODE_U(c, "near * ((0x10000 + (fine >> 1)) / fine)", near, fine);
    ir_ref weight = CODE_U(c, "((factor + 1) >> 1) + 0x10000 - (fine << 15)", factor, fine);
    ir_ref blend = CODE_U(c, "(from * (0x10000 - weight) + to * weight + 0x8000) >> 16", from, to, weight);
    return CODE_U(c, "2 * step == fine ? 0x8000 : step == near ? blend : 0x10000 - blend", step, fine, near, blend);
}

/* The point of the other row with which a segment makes a triangle. Each segment starts at a mark of its ruler, in
 * 64ths of the half, and the two rows advance in the order of their marks. On a tie the inner row goes first, which
 * points diagonals at the corners. `outer` is 1 for a segment of the rim, else 0. */
static ir_ref facing(struct code *c, ir_ref segment, ir_ref own, ir_ref other, ir_ref outer)
{
    struct ruler r = ruler_of(c, CODE_U(c, "vec(own, other)", own, other));
    ir_ref near = CODE_U(c, "umin(segment, own - 1 - segment)", segment, own);
    ir_ref shift = CODE_U(c, "5 - r.level", r.level);
    ir_ref mark =
        CODE_U(c, "own == 1 ? 64 : (2 * near - umin(near, 2 * r.halved.x)) << shift.x", own, near, r.halved, shift);
    ir_ref ticks = CODE_U(c, "(mark + outer + (1 << shift.y) - 1) >> shift.y", mark, outer, shift);
    ir_ref passed =
        CODE_U(c, "umin(((ticks + 1) >> 1) + umin(ticks >> 1, r.halved.y), other >> 1)", ticks, r.halved, other);
    return CODE_U(c, "2 * segment + outer < own ? passed : other - passed", segment, outer, own, passed, other);
}

/* ---- Sides ---- */

static ir_ref sum_of(struct code *c, ir_ref counts)
{
    return CODE_U(c, "counts.x + counts.y + counts.z + counts.w", counts);
}

static ir_ref pick(struct code *c, ir_ref values, ir_ref side)
{
    return CODE_U(c, "side < 2 ? (side == 0 ? values.x : values.y) : (side == 2 ? values.z : values.w)", side, values);
}

/* How many things come before those of each side. */
static ir_ref starts_of(struct code *c, ir_ref counts)
{
    return CODE_U(c, "vec(0, counts.x, counts.x + counts.y, counts.x + counts.y + counts.z)", counts);
}

/* The side to which a numbered thing belongs, and its number there. */
static ir_ref find_side(struct code *c, ir_ref counts, ir_ref *number)
{
    ir_ref starts = starts_of(c, counts);
    ir_ref side =
        CODE_U(c, "number < starts.z ? (number < starts.y ? 0 : 1) : (number < starts.w ? 2 : 3)", *number, starts);
    *number = ir_binary(c->b, IR_ISUB, *number, pick(c, starts, side));
    return side;
}

/* The triangles of the frame on each side. The inner row lacks a segment at either end. */
static ir_ref frame_counts(const struct pattern *p)
{
    ir_ref outer = p->outer.segments, inner = p->inner.segments;
    return CODE_U(p->c, p->sides == 4 ? "outer + inner.yxyx - 2" : "vec(outer.xyz + inner.x - 2, 0)", outer, inner);
}

/* The points of a kite, along and inward. With an even count of segments, the centre is in no kite. */
static ir_ref kite_size(const struct pattern *p)
{
    return CODE_U(p->c, "vec(p->inner.segments.x, p->inner.segments.x - 1) >> 1", p->inner.segments);
}

/* ---- Counting ---- */

static void count_isolines(struct pattern *p, ir_ref outer)
{
    struct code *c = p->c;
    ir_ref density = fixed_factor(c, ir_slice(outer, 0, 1), IR_PARTITION_INTEGER);
    ir_ref detail = fixed_factor(c, ir_slice(outer, 1, 1), p->hull->partitioning);
    ir_ref segments = scale_of(c, detail, p->hull->partitioning).segments;
    ir_ref lines = scale_of(c, density, IR_PARTITION_INTEGER).segments;
    p->outer.factor = CODE_U(c, "vec(detail, density)", detail, density);
    p->outer.segments = CODE_U(c, "vec(segments, lines)", segments, lines);
    p->primitives = CODE_U(c, "lines * segments", lines, segments);
    p->points = CODE_U(c, "p->primitives + lines", p->primitives, lines);
}

static void scale_surface(struct pattern *p, ir_ref outer, ir_ref inner)
{
    struct code *c = p->c;
    enum ir_partitioning partitioning = p->hull->partitioning;
    outer = fixed_factor(c, outer, partitioning);
    inner = fixed_factor(c, p->sides == 4 ? inner : ir_splat(inner, 2), partitioning);
    if (p->sides == 3)
        outer = CODE_U(c, "vec(outer.xyz, 0)", outer);
    p->plain = CODE_U(c, "(outer.x | outer.y | outer.z | outer.w | inner.x | inner.y) == 0x10000", outer, inner);

    /* A frame needs something inside it. */
    uint32_t least = partitioning == IR_PARTITION_ODD ? 0x10001 : 0x20000;
    p->inner = scale_of(c, CODE_U(c, "p->plain ? inner : umax(inner, #least)", p->plain, inner, least), partitioning);
    p->outer = scale_of(c, outer, partitioning);
    if (p->sides == 3)
        p->outer.segments = CODE_U(c, "vec(p->outer.segments.xyz, 0)", p->outer.segments);
}

static void count_surface(struct pattern *p)
{
    struct code *c = p->c;
    ir_ref inner = p->inner.segments, kite = kite_size(p);
    ir_ref points = CODE_U(c, p->sides == 4 ? "(inner.x - 1) * (inner.y - 1)" : "3 * kite.x * kite.y + (~inner.x & 1)",
                           inner, kite);
    ir_ref triangles =
        CODE_U(c, p->sides == 4 ? "2 * (inner.x - 2) * (inner.y - 2)" : "6 * kite.y * (kite.x - 1) + (inner.x & 1)",
               inner, kite);
    ir_ref frame = sum_of(c, frame_counts(p));
    p->rim = sum_of(c, p->outer.segments);
    p->points = CODE_U(c, "p->rim + points", p->rim, points);
    p->primitives = CODE_U(c, "p->plain ? #p->sides - 2 : frame + triangles", p->plain, p->sides, frame, triangles);
}

struct pattern pattern_of(struct code *c, const struct ir_interface *hull, ir_ref outer, ir_ref inner)
{
    struct pattern p = {.c = c, .hull = hull, .sides = hull->domain + 1U};
    if (hull->domain == IR_DOMAIN_ISOLINE) {
        count_isolines(&p, outer);
    } else {
        scale_surface(&p, outer, inner);
        count_surface(&p);
    }
    ir_ref positive = is_positive(c, outer), drawn = ir_slice(positive, 0, 1);
    for (unsigned side = 1; side < p.sides; side++)
        drawn = ir_binary(c->b, IR_LAND, drawn, ir_slice(positive, side, 1));
    p.points = CODE_U(c, "drawn ? p.points : 0", drawn, p.points);
    p.primitives = hull->tessellator_output == IR_TESS_POINT
                       ? p.points
                       : CODE_U(c, "drawn ? p.primitives : 0", drawn, p.primitives);
    return p;
}

/* ---- Points ---- */

/* A place `along` a side of a triangle, moved inward to where that side's own coordinate is `depth`. */
static ir_ref in_triangle(struct code *c, ir_ref side, ir_ref along, ir_ref depth)
{
    ir_ref moved = CODE_U(c, "(side == 1 ? along : 0x10000 - along) - ((depth + 1) >> 1)", side, along, depth);
    return CODE_U(c, "side == 0 ? vec(depth, moved) : vec(moved, side == 1 ? depth : 0x10000 - moved - depth)", side,
                  depth, moved);
}

static ir_ref rim_point(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref side = find_side(c, p->outer.segments, &number);
    struct pattern_scale scale = {.factor = pick(c, p->outer.factor, side)};
    scale.segments = pick(c, p->outer.segments, side);
    ir_ref along = place(c, scale, number);
    if (p->sides == 3)
        return in_triangle(c, side, along, code_word(c, 0));
    ir_ref half = CODE_U(c, "(side & 1) == 0 ? vec(0, 0x10000 - along) : vec(along, 0)", side, along);
    return CODE_U(c, "side < 2 ? half : 0x10000 - half", side, half);
}

static ir_ref grid_point(const struct pattern *p, ir_ref number)
{
    ir_ref width = CODE_U(p->c, "p->inner.segments.x - 1", p->inner.segments);
    return place(p->c, p->inner, CODE_U(p->c, "vec(number % width, number / width) + 1", number, width));
}

/* Rings are two thirds as far apart as the points on them. Half of a kite belongs to the side before its own. */
static ir_ref kite_point(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref size = kite_size(p);
    ir_ref rows = CODE_U(c, "umax(size.y, 1)", size);
    ir_ref kite = CODE_U(c, "number / size.x / rows", number, size, rows);
    ir_ref steps = CODE_U(c, "vec(number % size.x, number / size.x % rows) + 1", number, size, rows);
    ir_ref own = CODE_U(c, "steps.x >= steps.y", steps);
    ir_ref at =
        place(c, p->inner,
              CODE_U(c, "own ? steps : vec(p->inner.segments.x - steps.y, steps.x)", own, steps, p->inner.segments));
    ir_ref side = CODE_U(c, "own ? kite : (kite + 2) % 3", own, kite);
    ir_ref point = in_triangle(c, side, ir_slice(at, 0, 1), CODE_U(c, "(at.y * 0xaaaa + 0x8000) >> 16", at));
    return CODE_U(c, "number < 3 * size.x * size.y ? point : 0x5555", number, size, point);
}

ir_ref pattern_point(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref *point = code_variable(c, ir_constant(c->b, 0, 2));
    if (p->hull->domain == IR_DOMAIN_ISOLINE) {
        ir_ref width = CODE_U(c, "p->outer.segments.x + 1", p->outer.segments);
        *point = place(c, p->outer, CODE_U(c, "vec(number % width, number / width)", number, width));
    } else {
        code_if(c, CODE_U(c, "number < p->rim", number, p->rim));
        *point = rim_point(p, number);
        code_else(c);
        *point = (p->sides == 4 ? grid_point : kite_point)(p, CODE_U(c, "number - p->rim", number, p->rim));
        code_end(c);
    }
    return CODE_F(c, "utof(point) * 0x37800000", *point); /* 2 ^ -16 */
}

/* ---- Primitives ---- */

static ir_ref grid_numbers(const struct pattern *p, ir_ref u, ir_ref v)
{
    return CODE_U(p->c, "p->rim + (v - 1) * (p->inner.segments.x - 1) + u - 1", p->rim, v, p->inner.segments, u);
}

/* The steps may lead past the kite, into the next or the one before. */
static ir_ref kite_numbers(const struct pattern *p, ir_ref kite, ir_ref along, ir_ref inward)
{
    struct code *c = p->c;
    ir_ref size = kite_size(p);
    ir_ref next = CODE_U(c, "along > size.x", along, size);
    ir_ref previous = CODE_U(c, "inward > size.y", inward, size);
    ir_ref home = CODE_U(c, "(kite + (next ? 1 : previous ? 2 : 0)) % 3", kite, next, previous);
    ir_ref column = CODE_U(c, "next || previous ? inward : along", next, previous, inward, along);
    ir_ref row = CODE_U(c, "next ? p->inner.segments.x - along : previous ? along : inward", next, p->inner.segments,
                        along, previous, inward);
    return CODE_U(c, "p->rim + (row > size.y ? 3 * size.x * size.y : (home * size.y + row - 1) * size.x + column - 1)",
                  p->rim, row, size, home, column);
}

static ir_ref inner_row_numbers(const struct pattern *p, ir_ref side, ir_ref along)
{
    struct code *c = p->c;
    if (p->sides == 3)
        return kite_numbers(p, side, along, code_word(c, 1));
    ir_ref size = p->inner.segments;
    ir_ref u = CODE_U(c, "(side & 1) == 0 ? 1 : along", side, along);
    ir_ref v = CODE_U(c, "(side & 1) == 0 ? size.y - along : 1", side, size, along);
    u = CODE_U(c, "side < 2 ? u : size.x - u", side, u, size);
    return grid_numbers(p, u, CODE_U(c, "side < 2 ? v : size.y - v", side, v, size));
}

static ir_ref frame_triangle(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref side = find_side(c, frame_counts(p), &number);
    ir_ref outer = pick(c, p->outer.segments, side);
    ir_ref inner = CODE_U(c, "(side & 1) == 0 ? p->inner.segments.y : p->inner.segments.x", side, p->inner.segments);
    ir_ref on_rim = CODE_U(c, "number < outer", number, outer);
    ir_ref row = CODE_U(c, "on_rim ? vec(number, outer, inner, 1) : vec(number - outer + 1, inner, outer, 0)", on_rim,
                        number, outer, inner);
    ir_ref apex = facing(c, ir_slice(row, 0, 1), ir_slice(row, 1, 1), ir_slice(row, 2, 1), ir_slice(row, 3, 1));

    ir_ref along = CODE_U(c, "vec(row.x, row.x + 1, apex)", row, apex);
    ir_ref start = pick(c, starts_of(c, p->outer.segments), side);
    ir_ref rim = CODE_U(c, "(start + along) % p->rim", start, along, p->rim);
    ir_ref lattice = inner_row_numbers(p, side, along);
    return CODE_U(c, "on_rim ? vec(rim.xy, lattice.z) : vec(lattice.yx, rim.z)", on_rim, rim, lattice);
}

/* A diagonal points at the nearest corner. Midway between two it follows a spiral, and the centre is a Z (11.7.6). */
static ir_ref grid_triangle(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref size = p->inner.segments;
    ir_ref cell = CODE_U(c, "vec((number >> 1) % (size.x - 2), (number >> 1) / (size.x - 2)) + 1", number, size);
    ir_ref early = CODE_U(c, "2 * cell + 1 < size", cell, size);
    ir_ref midway = CODE_U(c, "2 * cell + 1 == size", cell, size);
    ir_ref falls = CODE_U(c, "!midway.y && (midway.x || !lxor(early.x, early.y))", midway, early);
    ir_ref second = CODE_U(c, "number & 1", number);
    ir_ref u = CODE_U(c, "cell.x + ((falls ? vec(0, 1, 1) : vec(0, 1, 0)) ^ second)", cell, falls, second);
    return grid_numbers(p, u, CODE_U(c, "cell.y + (vec(0, 0, 1) ^ second)", cell, second));
}

/* With an odd count of segments, the last triangle joins the tips of the three kites. */
static ir_ref kite_triangle(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref size = kite_size(p);
    ir_ref rows = CODE_U(c, "umax(size.x - 1, 1)", size);
    ir_ref row = CODE_U(c, "(number >> 1) / size.y", number, size);
    ir_ref last = CODE_U(c, "row >= 3 * (size.x - 1)", row, size);
    ir_ref kite = CODE_U(c, "last ? vec(0, 1, 2) : row / rows", last, row, rows);
    ir_ref along =
        CODE_U(c, "last ? size.x : (number >> 1) % size.y + 1 + (vec(0, 1, 1) ^ (number & 1))", last, size, number);
    ir_ref inward =
        CODE_U(c, "last ? size.x : row % rows + 1 + (vec(0, 0, 1) ^ (number & 1))", last, size, row, rows, number);
    return kite_numbers(p, kite, along, inward);
}

static ir_ref clockwise_triangle(const struct pattern *p, ir_ref number)
{
    struct code *c = p->c;
    ir_ref frame = sum_of(c, frame_counts(p));
    ir_ref *triangle = code_variable(c, CODE_U(c, "vec(number + 1, number + 2, 0)", number));
    code_if(c, CODE_U(c, "!p->plain", p->plain));
    code_if(c, CODE_U(c, "number < frame", number, frame));
    *triangle = frame_triangle(p, number);
    code_else(c);
    *triangle = (p->sides == 4 ? grid_triangle : kite_triangle)(p, CODE_U(c, "number - frame", number, frame));
    code_end(c);
    code_end(c);
    return *triangle;
}

ir_ref pattern_primitive(const struct pattern *p, ir_ref number)
{
    if (p->hull->tessellator_output == IR_TESS_POINT)
        return number;
    if (p->hull->domain == IR_DOMAIN_ISOLINE)
        return CODE_U(p->c, "number + number / p->outer.segments.x + vec(0, 1)", number, p->outer.segments);
    ir_ref triangle = clockwise_triangle(p, number);
    return p->hull->tessellator_output == IR_TESS_TRIANGLE_CW ? triangle : CODE_U(p->c, "triangle.xzy", triangle);
}
