// All six stages in Shader Model 5.1: register spaces, bounded and unbounded arrays, and non-uniform indices.
// fxc: vs_5_1 vertex_main
// fxc: hs_5_1 hull_main
// fxc: ds_5_1 domain_main
// fxc: gs_5_1 geometry_main
// fxc: ps_5_1 pixel_main
// fxc: cs_5_1 compute_main
// fxc: ps_5_1 spaces_main spaces

struct Draw {
    float4x4 transform;
    uint mesh;
    uint material;
    float detail;
};

struct Material {
    float4 tint;
    uint image;
    uint filtering;
    float height;
};

ConstantBuffer<Draw> draw : register(b0);
ConstantBuffer<Material> materials[4] : register(b2, space1);
SamplerState samplers[2] : register(s3, space1);
Texture2D overlay : register(t0);
SamplerState overlay_sampler : register(s0, space5);
Texture2D backdrop : register(t0, space5);
StructuredBuffer<float3> meshes[8] : register(t4, space1);
Texture2D images[] : register(t1, space2);
ByteAddressBuffer masks[] : register(t0, space3);
RWTexture2D<float> mips[3] : register(u1, space1);
RWStructuredBuffer<uint> bins[] : register(u0, space4);

struct Vertex {
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
    nointerpolation uint material : MATERIAL;
};

Vertex vertex_main(float2 uv : TEXCOORD, uint id : SV_VertexID, uint instance : SV_InstanceID)
{
    Vertex vertex = {float4(meshes[draw.mesh & 7][id], 1), uv, (draw.material + instance) & 3};
    return vertex;
}

struct Patch {
    float edges[3] : SV_TessFactor;
    float inside : SV_InsideTessFactor;
};

Patch patch_main(InputPatch<Vertex, 3> points)
{
    float factor = 1 + draw.detail * materials[NonUniformResourceIndex(points[0].material & 3)].height;
    Patch patch = {factor, factor, factor, factor};
    return patch;
}

[domain("tri")]
[partitioning("pow2")]
[outputtopology("triangle_cw")]
[outputcontrolpoints(3)]
[patchconstantfunc("patch_main")]
Vertex hull_main(InputPatch<Vertex, 3> points, uint i : SV_OutputControlPointID)
{
    Vertex vertex = points[i];
    vertex.uv *= draw.detail;
    return vertex;
}

[domain("tri")]
Vertex domain_main(Patch patch, float3 at : SV_DomainLocation, const OutputPatch<Vertex, 3> points)
{
    Vertex vertex = points[0];
    vertex.uv = points[0].uv * at.x + points[1].uv * at.y + points[2].uv * at.z;
    float4 position = points[0].position * at.x + points[1].position * at.y + points[2].position * at.z;
    position.y += images[NonUniformResourceIndex(vertex.material)].SampleLevel(samplers[1], vertex.uv, 0).a;
    vertex.position = mul(draw.transform, position);
    return vertex;
}

[maxvertexcount(3)]
void geometry_main(triangle Vertex vertices[3], uint primitive : SV_PrimitiveID, inout TriangleStream<Vertex> strip)
{
    if (masks[draw.mesh].Load(primitive / 32 * 4) >> primitive % 32 & 1)
        return;
    for (uint i = 0; i < 3; i++)
        strip.Append(vertices[i]);
}

float4 pixel_main(Vertex vertex) : SV_Target
{
    Material material = materials[NonUniformResourceIndex(vertex.material & 3)];
    float4 color = images[NonUniformResourceIndex(material.image)].Sample(
        samplers[NonUniformResourceIndex(material.filtering & 1)], vertex.uv);
    return color * material.tint + overlay.Sample(overlay_sampler, vertex.uv);
}

[numthreads(4, 4, 1)]
void compute_main(uint3 id : SV_DispatchThreadID)
{
    uint2 size;
    images[draw.material].GetDimensions(size.x, size.y);
    float brightness = images[draw.material][min(id.xy, size - 1)].g;
    [loop] for (uint level = 0; level < 3; level++)
        mips[level][id.xy] = brightness / (level + 1);
    InterlockedAdd(bins[NonUniformResourceIndex(id.x & 1)][(uint)(saturate(brightness) * 7)], 1);
}

// Spaces without arrays: two textures share the register t0.
float4 spaces_main(Vertex vertex) : SV_Target
{
    float4 front = overlay.Sample(overlay_sampler, vertex.uv * draw.detail);
    return lerp(backdrop.Sample(overlay_sampler, vertex.uv), front, front.a);
}
