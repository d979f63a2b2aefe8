// Procedural patterns chosen by a [call] switch, which the compiler turns into subroutines.
// fxc: ps_5_0 main

cbuffer Pattern : register(b0) {
    uint pattern;
    uint wave;
    float scale;
};

float oscillate(float phase)
{
    float height;
    [forcecase] switch (wave) {
    case 0:
        height = 0.5 + 0.5 * sin(6.2831853 * phase);
        break;
    case 1:
        height = abs(2 * frac(phase) - 1);
        break;
    default:
        height = step(0.5, frac(phase));
        break;
    }
    return height;
}

float4 main(float4 pixel : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
    float2 place = uv * scale;
    float shade = 0;
    [call] switch (pattern) {
    case 0:
        shade = oscillate(place.x);
        break;
    case 1:
        shade = oscillate(length(place));
        break;
    case 2:
        [loop] for (float weight = 0.5; weight > 0.05; weight /= 2) {
            shade += weight * frac(place.x * place.y);
            place *= 2;
        }
        break;
    default:
        if (place.x > place.y)
            discard;
        shade = 1;
        break;
    }
    return float4(shade * float3(1, uv), 1);
}
