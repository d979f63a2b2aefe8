// Cascaded shadows, filtered over a disc that turns from pixel to pixel.
// fxc: ps_5_0 main
// fxc: ps_4_1 main

cbuffer Shadows : register(b0) {
    float4x4 cascade_matrices[4];
    float4 cascade_ends;
    float filter_radius;
    float depth_bias;
};

Texture2DArray<float> shadow_maps : register(t0);
SamplerComparisonState shadow_sampler : register(s0);

static const uint TAPS = 8;
static const float2 DISC[TAPS] = {
    float2(0.250, 0.000),   float2(-0.319, 0.292), float2(0.049, -0.557), float2(0.402, 0.525),
    float2(-0.739, -0.131), float2(0.700, -0.445), float2(-0.234, 0.870), float2(-0.446, -0.859),
};

float main(float4 pixel : SV_Position, float3 position : POSITION, float view_depth : DEPTH) : SV_Target
{
    uint cascade = (uint)dot(view_depth > cascade_ends, 1.0);
    [branch] if (cascade > 3)
        return 1;

    float4 projected = mul(cascade_matrices[cascade], float4(position, 1));
    float3 place = projected.xyz / projected.w * float3(0.5, -0.5, 1) + float3(0.5, 0.5, -depth_bias);

    float sine, cosine;
    sincos(6.2831853 * frac(dot(pixel.xy, float2(0.7548777, 0.5698403))), sine, cosine);
    float2x2 turn = float2x2(cosine, -sine, sine, cosine) * filter_radius;

    float light = 0;
    [loop] for (uint i = 0; i < TAPS; i++)
        light += shadow_maps.SampleCmpLevelZero(shadow_sampler, float3(place.xy + mul(turn, DISC[i]), cascade), place.z);
    return light / TAPS;
}
