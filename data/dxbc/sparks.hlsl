// Point sprites: the geometry shader turns each point into a square that faces the eye, and the pixel shader makes that
// look like a ball. examples/webgpu/sparks.mjs draws them.
// fxc: vs_4_0 place
// fxc: gs_4_0 expand
// fxc: ps_4_0 shade

cbuffer View : register(b0) {
    float4 turn;  // the cosine and sine of the yaw, and of the pitch
    float3 lens;  // the scale in x and in y, and the eye's distance
};

struct Spark {
    float3 center : CENTER;  // in view space
    float radius : RADIUS;
    float3 color : COLOR;
};

struct Corner {
    float4 clip : SV_Position;
    float2 offset : OFFSET;
    nointerpolation float3 color : COLOR;
};

float2 rotate(float2 v, float2 by)
{
    return float2(v.x * by.x - v.y * by.y, v.x * by.y + v.y * by.x);
}

Spark place(float3 position : POSITION, float radius : RADIUS, float4 color : COLOR)
{
    position.xz = rotate(position.xz, turn.xy);
    position.zy = rotate(position.zy, turn.zw);
    Spark spark = {position + float3(0, 0, lens.z), radius, color.rgb};
    return spark;
}

[maxvertexcount(4)]
void expand(point Spark sparks[1], inout TriangleStream<Corner> strip)
{
    Spark spark = sparks[0];
    if (spark.radius <= 0)
        return;
    for (uint i = 0; i < 4; i++) {
        float2 offset = float2(i >> 1, i & 1) * 2 - 1;
        float2 at = (spark.center.xy + offset * spark.radius) * lens.xy;
        Corner corner = {float4(at, spark.center.z - 0.1, spark.center.z), offset, spark.color};
        strip.Append(corner);
    }
}

float4 shade(Corner corner) : SV_Target
{
    float rest = 1 - dot(corner.offset, corner.offset);
    clip(rest);
    float light = saturate(dot(float3(corner.offset, sqrt(rest)), normalize(float3(-0.4, 0.6, 0.7))));
    return float4(corner.color * (0.2 + 0.8 * light) + 0.5 * pow(light, 24), 1);
}
