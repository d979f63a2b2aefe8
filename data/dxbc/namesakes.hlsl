// Resources with the names of the buffers that are added when these stages run as compute.
// fxc: vs_5_0 look_up
// fxc: gs_5_0 add

cbuffer draw : register(b0) {
    uint base;
};

StructuredBuffer<uint> assembled : register(t0);
StructuredBuffer<uint> indices : register(t0);

struct Total {
    uint sum : SUM;
};

Total look_up(uint vertex : SV_VertexID)
{
    Total total = {base + indices[vertex]};
    return total;
}

[maxvertexcount(1)]
void add(point Total totals[1], uint primitive : SV_PrimitiveID, inout PointStream<Total> stream)
{
    Total total = {totals[0].sum + assembled[primitive]};
    stream.Append(total);
}
