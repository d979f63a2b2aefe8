// Five stages that draw simple figures on a target of 32 by 32, in pixels, so that a test can work each picture out.
// fxc: vs_5_0 place
// fxc: vs_5_0 place_clipped clipped
// fxc: vs_5_0 forward forward
// fxc: ps_5_0 paint
// fxc: ps_5_0 paint_modes modes
// fxc: ps_5_0 paint_modes perspective -DSTRAIGHT=clip.x
// fxc: ps_5_0 paint_samples samples
// fxc: hs_5_0 quad_hull quad-cw -DTOPOLOGY="triangle_cw"
// fxc: hs_5_0 quad_hull quad-ccw -DTOPOLOGY="triangle_ccw"
// fxc: hs_5_0 quad_hull quad-points
// fxc: ds_5_0 quad_domain quad
// fxc: hs_5_0 triangle_hull triangle-cw -DTOPOLOGY="triangle_cw"
// fxc: hs_5_0 triangle_hull triangle-ccw -DTOPOLOGY="triangle_ccw"
// fxc: hs_5_0 triangle_hull triangle-points
// fxc: ds_5_0 triangle_domain triangle
// fxc: hs_5_0 isoline_hull isoline-lines -DTOPOLOGY="line"
// fxc: hs_5_0 isoline_hull isoline-points
// fxc: hs_5_0 isoline_hull isoline-odd -DPARTITIONING="fractional_odd"
// fxc: hs_5_0 isoline_hull isoline-even -DPARTITIONING="fractional_even"
// fxc: ds_5_0 isoline_domain isoline
// fxc: gs_5_0 stack instanced
// fxc: gs_4_0 mark triangle-adjacency -DPRIMITIVE=triangleadj -DVERTICES=6
// fxc: gs_4_0 mark line-adjacency -DPRIMITIVE=lineadj -DVERTICES=4
// fxc: gs_5_0 overflow overflow
// fxc: gs_5_0 split streams

#ifndef TOPOLOGY
#define TOPOLOGY "point"
#endif
#ifndef PARTITIONING
#define PARTITIONING "integer"
#endif
#ifndef STRAIGHT
#define STRAIGHT straight
#endif
#ifndef PRIMITIVE
#define PRIMITIVE point
#define VERTICES 1
#endif

cbuffer Factors : register(b0) {
    float4 edge_factors;
    float2 inside_factors;
};

struct Point {
    float2 at : AT;
    float tag : TAG;
};

struct Corner {
    float4 clip : SV_Position;
    float4 value : VALUE;
};

Corner corner(float2 at, float4 value)
{
    Corner result = {at.x / 16 - 1, 1 - at.y / 16, 0.5, 1, value};
    return result;
}

// ---- Vertex and pixel ----

Corner place(float2 at : AT, float2 shift : SHIFT, uint vertex : SV_VertexID, uint instance : SV_InstanceID)
{
    return corner(at + shift, float4(at, vertex, instance));
}

struct Modes {
    float4 clip : SV_Position;
    float correct : CORRECT;
    noperspective float straight : SCREEN;
    nointerpolation uint first : FIRST;
    float distance : SV_ClipDistance;
};

Modes place_clipped(float3 at : AT, uint tag : TAG)
{
    Modes result = {corner(at.xy, 0).clip * at.z, at.x, at.x, tag, (at.y - 8) * at.z};
    return result;
}

Point forward(Point input)
{
    return input;
}

void paint(Corner input, bool front : SV_IsFrontFace, out float4 value : SV_Target0, out uint4 facing : SV_Target1)
{
    value = input.value;
    facing = front ? 1 : 2;
}

float4 paint_modes(Modes input) : SV_Target
{
    return float4(input.correct, input.STRAIGHT, input.first, input.clip.w);
}

struct Evaluation {
    float2 own, next, snapped;
};

RWStructuredBuffer<Evaluation> evaluations : register(u1);

float4 paint_samples(sample float2 at : AT, uint index : SV_SampleIndex, out uint mask : SV_Coverage) : SV_Target
{
    Evaluation found = {at, EvaluateAttributeAtSample(at, (index + 1) % 4), EvaluateAttributeSnapped(at, int2(-4, 7))};
    evaluations[index] = found;
    mask = 5;
    return (index + 1) * 0.2;
}

// ---- Tessellation ----

struct QuadPatch {
    float edges[4] : SV_TessFactor;
    float inside[2] : SV_InsideTessFactor;
    float2 tags : TAGS;
};

QuadPatch quad_patch(InputPatch<Point, 2> inputs, const OutputPatch<Point, 4> outputs, uint id : SV_PrimitiveID)
{
    QuadPatch patch = {edge_factors, inside_factors, inputs[1].tag + outputs[3].tag, id};
    return patch;
}

// Two opposite corners become four.
[domain("quad")]
[partitioning(PARTITIONING)]
[outputtopology(TOPOLOGY)]
[outputcontrolpoints(4)]
[patchconstantfunc("quad_patch")]
Point quad_hull(InputPatch<Point, 2> inputs, uint i : SV_OutputControlPointID)
{
    Point result = {inputs[i & 1].at.x, inputs[i >> 1].at.y, inputs[0].tag * i};
    return result;
}

[domain("quad")]
Corner quad_domain(QuadPatch patch, float2 uv : SV_DomainLocation, const OutputPatch<Point, 4> points)
{
    float2 at = lerp(lerp(points[0].at, points[1].at, uv.x), lerp(points[2].at, points[3].at, uv.x), uv.y);
    return corner(at, float4(uv, patch.tags));
}

struct TrianglePatch {
    float edges[3] : SV_TessFactor;
    float inside : SV_InsideTessFactor;
};

// The inside factor comes from the edges, which takes a join phase.
TrianglePatch triangle_patch()
{
    TrianglePatch patch;
    for (uint i = 0; i < 3; i++)
        patch.edges[i] = abs(edge_factors[i]) + inside_factors.y;
    patch.inside = min(patch.edges[0], min(patch.edges[1], patch.edges[2]));
    return patch;
}

// The control points pass through.
[domain("tri")]
[partitioning(PARTITIONING)]
[outputtopology(TOPOLOGY)]
[outputcontrolpoints(3)]
[patchconstantfunc("triangle_patch")]
Point triangle_hull(InputPatch<Point, 3> inputs, uint i : SV_OutputControlPointID)
{
    return inputs[i];
}

[domain("tri")]
Corner triangle_domain(TrianglePatch patch, float3 uvw : SV_DomainLocation, const OutputPatch<Point, 3> points)
{
    float2 at = points[0].at * uvw.x + points[1].at * uvw.y + points[2].at * uvw.z;
    return corner(at, float4(uvw, patch.edges[1] * 10 + patch.inside));
}

struct IsolinePatch {
    float edges[2] : SV_TessFactor;
};

IsolinePatch isoline_patch()
{
    IsolinePatch patch = {edge_factors.xy};
    return patch;
}

[domain("isoline")]
[partitioning(PARTITIONING)]
[outputtopology(TOPOLOGY)]
[outputcontrolpoints(2)]
[patchconstantfunc("isoline_patch")]
Point isoline_hull(InputPatch<Point, 2> inputs, uint i : SV_OutputControlPointID)
{
    return inputs[i];
}

[domain("isoline")]
Corner isoline_domain(IsolinePatch patch, float2 uv : SV_DomainLocation, const OutputPatch<Point, 2> points)
{
    return corner(lerp(points[0].at, points[1].at, uv), float4(uv, patch.edges[0], patch.edges[1]));
}

// ---- Geometry ----

// Corner `i` of a clockwise strip that covers a square of 2 by 2.
Corner square(float2 at, uint i, float4 value)
{
    return corner(at + 2 * uint2(i & 1, i >> 1), value);
}

struct LayeredCorner {
    Corner corner;
    uint layer : SV_RenderTargetArrayIndex;
};

[instance(3)]
[maxvertexcount(4)]
void stack(point Point points[1], uint instance : SV_GSInstanceID, uint primitive : SV_PrimitiveID,
           inout TriangleStream<LayeredCorner> strip)
{
    for (uint i = 0; i < 4; i++) {
        float4 value = float4(points[0].tag, instance, primitive, 0);
        LayeredCorner result = {square(points[0].at + float2(3 * instance, 0), i, value), 2 - instance};
        strip.Append(result);
    }
}

// A square for each vertex of a primitive, on a row for each primitive.
[maxvertexcount(4 * VERTICES)]
void mark(PRIMITIVE Point points[VERTICES], uint primitive : SV_PrimitiveID, inout TriangleStream<Corner> strip)
{
    [loop] for (uint vertex = 0; vertex < VERTICES; vertex++) {
        for (uint i = 0; i < 4; i++)
            strip.Append(square(4 * uint2(vertex, primitive), i, float4(points[vertex].at, points[vertex].tag, 0)));
        strip.RestartStrip();
    }
}

// Tries for `tag` points in a row, of which only three may come out.
[maxvertexcount(3)]
void overflow(point Point points[1], inout PointStream<Corner> dots)
{
    [loop] for (float i = 0; i < points[0].tag; i++)
        dots.Append(corner(points[0].at + float2(2 * i, 0), i));
}

// Only the first stream is drawn.
[maxvertexcount(3)]
void split(point Point points[1], inout PointStream<Corner> drawn, inout PointStream<Point> hidden)
{
    drawn.Append(corner(points[0].at, 1));
    hidden.Append(points[0]);
    drawn.Append(corner(points[0].at + 2, 2));
}
