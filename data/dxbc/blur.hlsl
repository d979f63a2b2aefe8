// A 5x5 Gaussian blur: 25 filtered samples and little else.
// fxc: ps_5_0 main

Texture2D image : register(t0);
SamplerState linear_sampler : register(s0);

static const float WEIGHTS[5] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};

float4 main(float4 pixel : SV_Position, float2 uv : TEXCOORD) : SV_Target
{
    float2 size;
    image.GetDimensions(size.x, size.y);
    float2 spacing = 1.5 / size;

    float4 sum = 0;
    [unroll] for (int y = 0; y < 5; y++) {
        [unroll] for (int x = 0; x < 5; x++)
            sum += WEIGHTS[x] * WEIGHTS[y] * image.Sample(linear_sampler, uv + float2(x - 2, y - 2) * spacing);
    }
    return sum;
}
