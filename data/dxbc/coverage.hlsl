// A pixel shader's ties to the rasterizer: interpolation modes, samples, depth, stencil and ordered access.
// fxc: ps_5_0 interpolate interpolate
// fxc: ps_5_0 evaluate evaluate
// fxc: ps_5_0 impostor depth
// fxc: ps_5_0 count_overdraw early-depth
// fxc: ps_5_0 blend_in_order ordered
// fxc: ps_5_0 write_stencil stencil
// fxc: ps_5_0 classify inner

struct Varyings {
    centroid float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    centroid float2 lightmap_uv : TEXCOORD1;
    noperspective float edge : TEXCOORD2;
    sample float3 color : COLOR;
    nointerpolation uint material : MATERIAL;
};

struct Targets {
    float4 color : SV_Target0;
    uint2 ids : SV_Target1;
    int4 texel : SV_Target3;
    uint coverage : SV_Coverage;
};

Targets interpolate(Varyings v, uint primitive : SV_PrimitiveID, uint index : SV_SampleIndex,
                    uint covered : SV_Coverage)
{
    Targets targets;
    targets.color = float4(v.color, v.edge);
    targets.ids = uint2(v.material, primitive * 16 + index);
    targets.texel = (int4)floor(float4(v.uv, v.lightmap_uv) * 256);
    targets.coverage = v.edge > 0.5 ? covered : covered & 5;
    return targets;
}

float4 evaluate(float4 position : SV_Position, float4 color : COLOR) : SV_Target
{
    uint last = GetRenderTargetSampleCount() - 1;
    return EvaluateAttributeCentroid(color) + EvaluateAttributeAtSample(color, last) +
           EvaluateAttributeSnapped(color, int2(-4, 7)) + GetRenderTargetSamplePosition(last).xyxy;
}

// A sphere drawn on a flat quad, which only ever moves the depth away from the eye.
float4 impostor(noperspective centroid float4 position : SV_Position, float2 corner : TEXCOORD,
                out float depth : SV_DepthGreaterEqual) : SV_Target
{
    float height = 1 - dot(corner, corner);
    clip(height);
    depth = position.z + 0.01 * (1 - sqrt(height));
    return float4(corner, sqrt(height), 1);
}

RWByteAddressBuffer overdraw : register(u1);

[earlydepthstencil]
float4 count_overdraw(float4 position : SV_Position) : SV_Target
{
    overdraw.InterlockedAdd((uint)position.y * 4, 1);
    return position.z;
}

RasterizerOrderedTexture2D<float4> canvas : register(u1);
RasterizerOrderedStructuredBuffer<uint> layer_counts : register(u2);

void blend_in_order(float4 position : SV_Position, float4 color : COLOR)
{
    uint2 pixel = (uint2)position.xy;
    canvas[pixel] = lerp(canvas[pixel], color, color.a);
    layer_counts[pixel.y * 64 + pixel.x] += 1;
}

float4 write_stencil(float4 position : SV_Position, float4 color : COLOR, out uint stencil : SV_StencilRef,
                     out float depth : SV_Depth) : SV_Target
{
    stencil = (uint)(color.a * 255);
    depth = 1 - position.z;
    return color;
}

float4 classify(uint inner : SV_InnerCoverage) : SV_Target
{
    return inner & 1 ? float4(0, 1, 0, 1) : float4(1, 0, 0, 1);
}
