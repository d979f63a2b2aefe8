// Tiled resources: every access that reports whether its tiles were mapped, and clamps on the level of detail.
// fxc: ps_5_0 main

cbuffer Streaming : register(b0) {
    float finest_resident;
    float reference;
    int2 shift;
};

Texture2D terrain : register(t0);
Texture2D<float> shadow_map : register(t1);
Texture2DMS<float4> samples : register(t2);
Buffer<float4> table : register(t3);
ByteAddressBuffer words : register(t4);
StructuredBuffer<float4> records : register(t5);
RWTexture2D<float> wetness : register(u1);
SamplerState filtered : register(s0);
SamplerComparisonState compared : register(s1);

static float4 sum = 0;
static uint misses = 0;

void add(float4 value, uint status)
{
    if (CheckAccessFullyMapped(status))
        sum += value;
    else
        misses++;
}

#define ADD(access)              \
    {                            \
        uint status;             \
        float4 value = (access); \
        add(value, status);      \
    }

float4 main(float4 pixel : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
    int2 texel = (int2)pixel.xy;
    ADD(terrain.Sample(filtered, uv, 0, finest_resident, status));
    ADD(terrain.SampleBias(filtered, uv, 1, int2(1, 0), finest_resident, status));
    ADD(terrain.SampleGrad(filtered, uv, ddx(uv), ddy(uv), 0, finest_resident, status));
    ADD(terrain.SampleLevel(filtered, uv, 2, 0, status));
    ADD(terrain.GatherRed(filtered, uv, int2(0, 1), status));
    ADD(terrain.GatherGreen(filtered, uv, shift, status));
    ADD(terrain.Load(int3(texel, 0), 0, status));
    ADD(shadow_map.SampleCmp(compared, uv, reference, 0, finest_resident, status));
    ADD(shadow_map.SampleCmpLevelZero(compared, uv, reference, 0, status));
    ADD(shadow_map.GatherCmpRed(compared, uv, reference, int2(1, 1), status));
    ADD(shadow_map.GatherCmpRed(compared, uv, reference, shift, status));
    ADD(samples.Load(texel, 0, 0, status));
    ADD(table.Load(texel.x, status));
    ADD(words.Load(texel.x * 4, status) & 0xff);
    ADD(records.Load(texel.y, status));
    ADD(wetness.Load(texel, status));
    sum += terrain.Sample(filtered, uv * 4, 0, finest_resident);
    return float4(sum.rgb, misses);
}
