// Every texture operation on every shape that takes it, in groups small enough for a device's default limits.
// fxc: ps_5_0 sample_shapes sample
// fxc: ps_5_0 choose_levels levels
// fxc: ps_5_0 compare_depths compare
// fxc: ps_5_0 gather_texels gather
// fxc: ps_5_0 load_texels load
// fxc: ps_5_0 measure sizes
// fxc: ps_5_0 resolve multisample
// fxc: ps_5_0 resolve_layer multisample-array

cbuffer Parameters : register(b0) {
    float level;
    float reference;
    int2 shift;
    uint mip;
};

SamplerState filtered : register(s0);
SamplerComparisonState compared : register(s1);

Texture1D ramp : register(t0);
Texture1DArray ramps : register(t1);
Texture2D image : register(t2);
Texture2DArray images : register(t3);
Texture3D volume : register(t4);
TextureCube sky : register(t5);
TextureCubeArray probes : register(t6);
Texture2D<float> depth : register(t7);
Texture2DArray<float> depths : register(t8);
TextureCube<float> depth_cube : register(t9);
TextureCubeArray<float> depth_cubes : register(t10);
Texture2D<uint4> labels : register(t11);
Texture2D<int2> motion : register(t12);
Buffer<float4> table : register(t13);
Texture2DMS<float4> samples : register(t14);
Texture2DMSArray<float4, 4> sample_layers : register(t15);

struct Pixel {
    float4 position : SV_Position;
    float4 at : TEXCOORD;
};

float4 sample_shapes(Pixel p) : SV_Target
{
    return ramp.Sample(filtered, p.at.x, 1) + ramps.Sample(filtered, p.at.xy) +
           image.Sample(filtered, p.at.xy, int2(-8, 7)) + images.Sample(filtered, p.at.xyz) +
           volume.Sample(filtered, p.at.xyz, int3(1, 2, -3)) + sky.Sample(filtered, p.at.xyz) +
           probes.Sample(filtered, p.at);
}

float4 choose_levels(Pixel p) : SV_Target
{
    float3 across = ddx_fine(p.at.xyz) * 2;
    float3 down = ddy_coarse(p.at.xyz) * 2;
    float4 biased = ramp.SampleBias(filtered, p.at.x, level) + image.SampleBias(filtered, p.at.xy, level, int2(1, 0)) +
                    probes.SampleBias(filtered, p.at, -1);
    float4 chosen = ramps.SampleLevel(filtered, p.at.xy, level) + images.SampleLevel(filtered, p.at.xyz, level, -1) +
                    volume.SampleLevel(filtered, p.at.xyz, 0) + sky.SampleLevel(filtered, p.at.xyz, level);
    float4 graded = ramp.SampleGrad(filtered, p.at.x, across.x, down.x) +
                    images.SampleGrad(filtered, p.at.xyz, across.xy, down.xy, int2(2, 3)) +
                    volume.SampleGrad(filtered, p.at.xyz, across, down) +
                    sky.SampleGrad(filtered, p.at.xyz, ddx_coarse(p.at.xyz), ddy_fine(p.at.xyz));
    float4 levels = float4(image.CalculateLevelOfDetail(filtered, p.at.xy),
                           images.CalculateLevelOfDetailUnclamped(filtered, p.at.xy),
                           volume.CalculateLevelOfDetail(filtered, p.at.xyz),
                           sky.CalculateLevelOfDetail(filtered, p.at.xyz));
    return biased + chosen + graded + levels;
}

float4 compare_depths(Pixel p) : SV_Target
{
    float4 implicit = float4(depth.SampleCmp(compared, p.at.xy, reference, int2(1, -1)),
                             depths.SampleCmp(compared, p.at.xyz, reference),
                             depth_cube.SampleCmp(compared, p.at.xyz, reference),
                             depth_cubes.SampleCmp(compared, p.at, reference));
    float4 finest = float4(depth.SampleCmpLevelZero(compared, p.at.xy, reference),
                           depths.SampleCmpLevelZero(compared, p.at.xyz, reference, int2(0, 2)),
                           depth_cube.SampleCmpLevelZero(compared, p.at.xyz, reference),
                           depth_cubes.SampleCmpLevelZero(compared, p.at, reference));
    float4 gathered = depth.GatherCmp(compared, p.at.xy, reference, shift) +
                      depths.GatherCmp(compared, p.at.xyz, reference, int2(-2, 1)) +
                      depth_cube.GatherCmp(compared, p.at.xyz, reference);
    // A soft shadow reads the blocker's depth from the map that it also compares with.
    return implicit + finest + gathered + depth.SampleLevel(filtered, p.at.xy, 0);
}

float4 gather_texels(Pixel p) : SV_Target
{
    return image.Gather(filtered, p.at.xy) + image.GatherGreen(filtered, p.at.xy, int2(3, -4)) +
           images.GatherBlue(filtered, p.at.xyz, shift) + sky.GatherAlpha(filtered, p.at.xyz) +
           probes.GatherRed(filtered, p.at) + labels.GatherGreen(filtered, p.at.xy) +
           motion.GatherRed(filtered, p.at.xy, shift);
}

float4 load_texels(Pixel p) : SV_Target
{
    int2 texel = (int2)p.position.xy;
    return ramp.Load(int2(texel.x, mip)) + ramps.Load(int3(texel, 0), 1) + image.Load(int3(texel, mip), int2(-1, 2)) +
           images.Load(int4(texel, shift.x, mip)) + volume.Load(int4(texel, shift.y, 0)) + labels[texel] +
           motion[texel + shift].xyxy + table[texel.x];
}

uint4 measure() : SV_Target
{
    uint4 sum = 0;
    uint4 size = 0;
    ramp.GetDimensions(mip, size.x, size.w);
    sum += size;
    ramps.GetDimensions(mip, size.x, size.y, size.w);
    sum += size;
    images.GetDimensions(mip, size.x, size.y, size.z, size.w);
    sum += size;
    volume.GetDimensions(mip, size.x, size.y, size.z, size.w);
    sum += size;
    sky.GetDimensions(size.x, size.y);
    sum += size;
    probes.GetDimensions(mip, size.x, size.y, size.z, size.w);
    sum += size;
    table.GetDimensions(size.x);
    float3 real;
    image.GetDimensions(mip, real.x, real.y, real.z);
    return sum + size + (uint4)(64 / max(real.xyzz, 1));
}

float4 resolve(Pixel p) : SV_Target
{
    uint3 size;
    samples.GetDimensions(size.x, size.y, size.z);
    float4 sum = 0;
    for (uint i = 0; i < size.z; i++) {
        float weight = 1 - length(samples.GetSamplePosition(i));
        sum += float4(samples.Load(min((uint2)p.position.xy, size.xy - 1), i).rgb, 1) * weight;
    }
    return sum / sum.a;
}

float4 resolve_layer(Pixel p) : SV_Target
{
    int3 texel = int3(p.position.xy, shift.x);
    return (sample_layers.Load(texel, 0) + sample_layers.Load(texel, 3, int2(1, 0))) / 2;
}
