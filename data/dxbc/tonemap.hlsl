// Colour grading in minimum precision, with all three number types in constants, varyings and arithmetic.
// fxc: ps_5_0 main

cbuffer Grade : register(b0) {
    min16float exposure;
    min16float3 balance;
    min16int brightness;
    min16uint steps;
};

Texture2D<min16float4> scene : register(t0);
SamplerState scene_sampler : register(s0);

min16float4 main(float4 pixel : SV_Position, float2 uv : TEXCOORD0, min16float vignette : TEXCOORD1) : SV_Target
{
    min16float4 color = scene.Sample(scene_sampler, uv);
    min16float3 light = color.rgb * balance * exposure * vignette;
    light = sqrt(saturate(light / (light + 1)));

    min16uint2 cell = (min16uint2)pixel.xy & 1;
    min16int dither = (min16int)((cell.x ^ cell.y) * 2 + cell.y) - 2;
    min16int3 level = max((min16int3)(light * steps * 4) + dither + brightness, 0) >> 2;
    return min16float4((min16float3)level / max(steps, 1), color.a);
}
