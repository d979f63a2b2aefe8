/* Direct3D's data conversion rules (3.2), for one channel. */
#include "exec/resource/channel.h"

/* c / 12.92 up to 0.04045, then ((c + 0.055) / 1.055)^2.4, for c = index / 255. */
const float channel_srgb[256] = {
    0.00000000e+00F, 3.03526991e-04F, 6.07053982e-04F, 9.10580973e-04F, 1.21410796e-03F, 1.51763496e-03F,
    1.82116195e-03F, 2.12468882e-03F, 2.42821593e-03F, 2.73174280e-03F, 3.03526991e-03F, 3.34653584e-03F,
    3.67650739e-03F, 4.02471703e-03F, 4.39144205e-03F, 4.77695325e-03F, 5.18151652e-03F, 5.60539169e-03F,
    6.04883302e-03F, 6.51209056e-03F, 6.99541019e-03F, 7.49903219e-03F, 8.02319311e-03F, 8.56812578e-03F,
    9.13405884e-03F, 9.72121768e-03F, 1.03298230e-02F, 1.09600937e-02F, 1.16122449e-02F, 1.22864880e-02F,
    1.29830325e-02F, 1.37020834e-02F, 1.44438436e-02F, 1.52085144e-02F, 1.59962941e-02F, 1.68073755e-02F,
    1.76419541e-02F, 1.85002200e-02F, 1.93823613e-02F, 2.02885624e-02F, 2.12190095e-02F, 2.21738853e-02F,
    2.31533665e-02F, 2.41576321e-02F, 2.51868591e-02F, 2.62412224e-02F, 2.73208916e-02F, 2.84260400e-02F,
    2.95568351e-02F, 3.07134446e-02F, 3.18960324e-02F, 3.31047662e-02F, 3.43398079e-02F, 3.56013142e-02F,
    3.68894488e-02F, 3.82043719e-02F, 3.95462364e-02F, 4.09151986e-02F, 4.23114114e-02F, 4.37350310e-02F,
    4.51862030e-02F, 4.66650873e-02F, 4.81718257e-02F, 4.97065671e-02F, 5.12694567e-02F, 5.28606474e-02F,
    5.44802770e-02F, 5.61284907e-02F, 5.78054301e-02F, 5.95112368e-02F, 6.12460524e-02F, 6.30100146e-02F,
    6.48032650e-02F, 6.66259378e-02F, 6.84781671e-02F, 7.03600943e-02F, 7.22718537e-02F, 7.42135718e-02F,
    7.61853829e-02F, 7.81874210e-02F, 8.02198201e-02F, 8.22827071e-02F, 8.43762085e-02F, 8.65004584e-02F,
    8.86555836e-02F, 9.08417106e-02F, 9.30589661e-02F, 9.53074694e-02F, 9.75873470e-02F, 9.98987257e-02F,
    1.02241732e-01F, 1.04616486e-01F, 1.07023105e-01F, 1.09461710e-01F, 1.11932427e-01F, 1.14435375e-01F,
    1.16970666e-01F, 1.19538426e-01F, 1.22138776e-01F, 1.24771819e-01F, 1.27437681e-01F, 1.30136475e-01F,
    1.32868320e-01F, 1.35633335e-01F, 1.38431609e-01F, 1.41263291e-01F, 1.44128472e-01F, 1.47027269e-01F,
    1.49959788e-01F, 1.52926147e-01F, 1.55926466e-01F, 1.58960834e-01F, 1.62029371e-01F, 1.65132195e-01F,
    1.68269396e-01F, 1.71441108e-01F, 1.74647406e-01F, 1.77888423e-01F, 1.81164250e-01F, 1.84474990e-01F,
    1.87820777e-01F, 1.91201687e-01F, 1.94617838e-01F, 1.98069319e-01F, 2.01556250e-01F, 2.05078736e-01F,
    2.08636865e-01F, 2.12230757e-01F, 2.15860501e-01F, 2.19526201e-01F, 2.23227963e-01F, 2.26965874e-01F,
    2.30740055e-01F, 2.34550580e-01F, 2.38397568e-01F, 2.42281124e-01F, 2.46201321e-01F, 2.50158280e-01F,
    2.54152089e-01F, 2.58182853e-01F, 2.62250662e-01F, 2.66355604e-01F, 2.70497799e-01F, 2.74677306e-01F,
    2.78894275e-01F, 2.83148736e-01F, 2.87440836e-01F, 2.91770637e-01F, 2.96138257e-01F, 3.00543785e-01F,
    3.04987311e-01F, 3.09468925e-01F, 3.13988715e-01F, 3.18546772e-01F, 3.23143214e-01F, 3.27778101e-01F,
    3.32451522e-01F, 3.37163627e-01F, 3.41914415e-01F, 3.46704066e-01F, 3.51532608e-01F, 3.56400132e-01F,
    3.61306787e-01F, 3.66252601e-01F, 3.71237695e-01F, 3.76262128e-01F, 3.81326020e-01F, 3.86429429e-01F,
    3.91572475e-01F, 3.96755219e-01F, 4.01977777e-01F, 4.07240212e-01F, 4.12542611e-01F, 4.17885065e-01F,
    4.23267663e-01F, 4.28690493e-01F, 4.34153646e-01F, 4.39657182e-01F, 4.45201188e-01F, 4.50785786e-01F,
    4.56411034e-01F, 4.62076992e-01F, 4.67783809e-01F, 4.73531485e-01F, 4.79320168e-01F, 4.85149950e-01F,
    4.91020858e-01F, 4.96932983e-01F, 5.02886474e-01F, 5.08881330e-01F, 5.14917672e-01F, 5.20995557e-01F,
    5.27115107e-01F, 5.33276379e-01F, 5.39479494e-01F, 5.45724452e-01F, 5.52011430e-01F, 5.58340371e-01F,
    5.64711511e-01F, 5.71124852e-01F, 5.77580452e-01F, 5.84078431e-01F, 5.90618849e-01F, 5.97201765e-01F,
    6.03827357e-01F, 6.10495567e-01F, 6.17206573e-01F, 6.23960376e-01F, 6.30757153e-01F, 6.37596846e-01F,
    6.44479692e-01F, 6.51405632e-01F, 6.58374846e-01F, 6.65387273e-01F, 6.72443151e-01F, 6.79542482e-01F,
    6.86685324e-01F, 6.93871737e-01F, 7.01101899e-01F, 7.08375752e-01F, 7.15693474e-01F, 7.23055124e-01F,
    7.30460763e-01F, 7.37910390e-01F, 7.45404184e-01F, 7.52942204e-01F, 7.60524511e-01F, 7.68151164e-01F,
    7.75822222e-01F, 7.83537805e-01F, 7.91297913e-01F, 7.99102724e-01F, 8.06952238e-01F, 8.14846575e-01F,
    8.22785735e-01F, 8.30769897e-01F, 8.38799000e-01F, 8.46873224e-01F, 8.54992628e-01F, 8.63157213e-01F,
    8.71367097e-01F, 8.79622400e-01F, 8.87923121e-01F, 8.96269381e-01F, 9.04661179e-01F, 9.13098633e-01F,
    9.21581864e-01F, 9.30110872e-01F, 9.38685715e-01F, 9.47306514e-01F, 9.55973327e-01F, 9.64686275e-01F,
    9.73445296e-01F, 9.82250571e-01F, 9.91102099e-01F, 1.00000000e+00F,
};

uint32_t channel_read(enum format_number number, unsigned bits, uint32_t field)
{
    switch (number) {
    case FORMAT_UNORM:
        return channel_from_unorm(field, bits);
    case FORMAT_SRGB:
        return float_to_bits(channel_srgb[field]);
    case FORMAT_SNORM:
        return channel_from_snorm(field, bits);
    case FORMAT_FLOAT:
        return bits == 32 ? field : channel_from_small_float(field, bits);
    case FORMAT_SINT:
        return (uint32_t)channel_signed(field, bits);
    default:
        return field;
    }
}

uint32_t channel_to_half(uint32_t word)
{
    uint32_t sign = word >> 16 & 0x8000;
    uint32_t magnitude = word & ~ELEMENTARY_SIGN;
    if (magnitude >= ELEMENTARY_INFINITY)
        return sign | (magnitude == ELEMENTARY_INFINITY ? 0x7c00 : 0x7e00);
    if (magnitude >= float_to_bits(0x1p16F))
        return sign | 0x7bff;
    if (magnitude >= float_to_bits(0x1p-14F))
        return sign | (magnitude - 0x38000000) >> 13;
    return sign | (uint32_t)(bits_to_float(magnitude) * 0x1p24F);
}

static uint32_t to_small_float(uint32_t word, unsigned bits)
{
    uint32_t half = channel_to_half(word);
    if (bits == 16)
        return half;
    bool is_nan = (half & 0x7fff) > 0x7c00;
    return half & 0x8000 && !is_nan ? 0 : (half & 0x7fff) >> (15 - bits);
}

/* Clamps to [least, 1], scales, and rounds half away from zero. NaN gives 0. */
static uint32_t to_normalized(float value, float least, uint32_t scale)
{
    if (value != value)
        return 0;
    double scaled = (double)(value > 1 ? 1 : value < least ? least : value) * scale;
    return (uint32_t)(int32_t)(scaled < 0 ? scaled - 0.5 : scaled + 0.5);
}

static float linear_to_srgb(float value)
{
    if (value <= 0.0031308F)
        return value * 12.92F;
    return 1.055F * elementary_exp2(elementary_log2(value) / 2.4F) - 0.055F;
}

static uint32_t to_signed(int32_t value, unsigned bits)
{
    int32_t most = (int32_t)channel_max(bits - 1);
    return (uint32_t)(value > most ? most : value < -most - 1 ? -most - 1 : value);
}

uint32_t channel_write(enum format_number number, unsigned bits, uint32_t word)
{
    uint32_t mask = channel_max(bits);
    switch (number) {
    case FORMAT_UNORM:
        return to_normalized(bits_to_float(word), 0, mask);
    case FORMAT_SRGB:
        return to_normalized(linear_to_srgb(bits_to_float(word)), 0, mask);
    case FORMAT_SNORM:
        return to_normalized(bits_to_float(word), -1, mask >> 1) & mask;
    case FORMAT_FLOAT:
        return bits == 32 ? word : to_small_float(word, bits);
    case FORMAT_SINT:
        return to_signed((int32_t)word, bits) & mask;
    default:
        return min_u32(word, mask);
    }
}
