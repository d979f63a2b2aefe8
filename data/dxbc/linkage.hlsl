// Class linkage: an array of lights and a paint, whose classes hold constants, textures and samplers.
// fxc: ps_5_0 main

interface Light {
    float3 arriving(float3 position, float3 normal);
};

class Ambient : Light {
    float3 color;

    float3 arriving(float3 position, float3 normal)
    {
        return color;
    }
};

class Sun : Light {
    float3 direction;
    float3 color;

    float3 arriving(float3 position, float3 normal)
    {
        return color * saturate(-dot(direction, normal));
    }
};

class Lamp : Light {
    float3 place;
    float range;
    float3 color;

    float3 arriving(float3 position, float3 normal)
    {
        float3 offset = place - position;
        [branch] if (length(offset) > range)
            return 0;
        return color * saturate(dot(normalize(offset), normal)) * (1 - length(offset) / range);
    }
};

interface Paint {
    float3 albedo(float2 uv);
    float opacity();
};

class Solid : Paint {
    float4 color;

    float3 albedo(float2 uv)
    {
        return color.rgb;
    }

    float opacity()
    {
        return color.a;
    }
};

class Textured : Paint {
    Texture2D image;
    SamplerState filtering;
    float2 repeat;

    float3 albedo(float2 uv)
    {
        return image.Sample(filtering, uv * repeat).rgb;
    }

    float opacity()
    {
        return 1;
    }
};

cbuffer Instances : register(b0) {
    Ambient ambient;
    Sun sun;
    Lamp lamps[2];
    Solid plaster;
    uint light_count;
};

Light lights[3];
Paint paint;

float4 main(float4 pixel : SV_Position, float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
    : SV_Target
{
    float3 light = 0;
    [loop] for (uint i = 0; i < min(light_count, 3); i++)
        light += lights[i].arriving(position, normalize(normal));
    return float4(light * paint.albedo(uv), paint.opacity());
}
