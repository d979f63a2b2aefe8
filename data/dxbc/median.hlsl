// A 3x3 median filter, by insertion sort in an indexed local array.
// fxc: ps_4_0 main

Texture2D<float> image : register(t0);

float main(float4 pixel : SV_Position) : SV_Target
{
    int2 corner = (int2)pixel.xy - 1;
    float sorted[9] = (float[9])image.Load(int3(corner, 0));
    [loop] for (uint count = 1; count < 9; count++) {
        float value = image.Load(int3(corner + int2(count % 3, count / 3), 0));
        uint place = count;
        [loop] while (place > 0) {
            if (sorted[place - 1] <= value)
                break;
            sorted[place] = sorted[place - 1];
            place--;
        }
        sorted[place] = value;
    }
    return sorted[4];
}
