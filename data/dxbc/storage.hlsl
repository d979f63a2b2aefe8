// Typed UAVs of every shape and number type: stores, loads, sizes, and atomics.
// fxc: cs_5_0 store store
// fxc: cs_5_0 accumulate accumulate
// fxc: cs_5_0 splat splat

Texture2D source : register(t0);

RWTexture2D<unorm float4> picture : register(u0);
RWTexture1D<float> profile : register(u1);
RWTexture2DArray<uint> layers : register(u2);
RWTexture3D<snorm float4> field : register(u3);
RWBuffer<int2> offsets : register(u4);
RWTexture1DArray<int> rows : register(u5);
RWTexture2D<float4> history : register(u6);
RWTexture2D<uint> nearest : register(u7);

[numthreads(4, 4, 1)]
void store(uint3 id : SV_DispatchThreadID)
{
    uint2 size;
    picture.GetDimensions(size.x, size.y);
    if (any(id.xy >= size))
        return;
    float4 color = source[id.xy];
    picture[id.xy] = color;
    layers[id] = (uint)(color.a * 255);
    field[id] = color * 2 - 1;
    offsets[id.y * size.x + id.x] = (int2)(color.rg * 16) - 8;
}

[numthreads(4, 4, 1)]
void accumulate(uint3 id : SV_DispatchThreadID)
{
    float4 color = source[id.xy];
    history[id.xy] = lerp(history[id.xy], color, 0.125);
    rows[id.xy] -= (int)(color.g * 100);
    if (id.y == 0)
        profile[id.x] += color.r;
}

[numthreads(4, 4, 1)]
void splat(uint3 id : SV_DispatchThreadID)
{
    float4 sample_point = source[id.xy];
    InterlockedMin(nearest[(uint2)(saturate(sample_point.xy) * 3)], asuint(sample_point.z));
    InterlockedAdd(layers[uint3(id.xy / 2, 0)], 1);
}
