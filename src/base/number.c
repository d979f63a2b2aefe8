/* Printing scales the interval of numbers that round to the float into 32.32 fixed point, and drops digits while an
 * integer stays inside it, after Ulf Adams's "Ryu". Parsing divides two big integers exactly. */
#include "base/number.h"

/* ---- Printing ---- */

#define LEAST_POWER (-30)
#define LARGEST_FLOAT 0x7f7fffffU

/* In units of 2^-32. It covers the error of scaling and half a unit in the last place of a double. */
#define EDGE_MARGIN 1100

/* The first 64 bits of each power of ten from LEAST_POWER up. */
static const uint64_t powers_of_ten[] = {
    0xa2425ff75e14fc31, 0xcad2f7f5359a3b3e, 0xfd87b5f28300ca0d, 0x9e74d1b791e07e48, 0xc612062576589dda,
    0xf79687aed3eec551, 0x9abe14cd44753b52, 0xc16d9a0095928a27, 0xf1c90080baf72cb1, 0x971da05074da7bee,
    0xbce5086492111aea, 0xec1e4a7db69561a5, 0x9392ee8e921d5d07, 0xb877aa3236a4b449, 0xe69594bec44de15b,
    0x901d7cf73ab0acd9, 0xb424dc35095cd80f, 0xe12e13424bb40e13, 0x8cbccc096f5088cb, 0xafebff0bcb24aafe,
    0xdbe6fecebdedd5be, 0x89705f4136b4a597, 0xabcc77118461cefc, 0xd6bf94d5e57a42bc, 0x8637bd05af6c69b5,
    0xa7c5ac471b478423, 0xd1b71758e219652b, 0x83126e978d4fdf3b, 0xa3d70a3d70a3d70a, 0xcccccccccccccccc,
    0x8000000000000000, 0xa000000000000000, 0xc800000000000000, 0xfa00000000000000, 0x9c40000000000000,
    0xc350000000000000, 0xf424000000000000, 0x9896800000000000, 0xbebc200000000000, 0xee6b280000000000,
    0x9502f90000000000, 0xba43b74000000000, 0xe8d4a51000000000, 0x9184e72a00000000, 0xb5e620f480000000,
    0xe35fa931a0000000, 0x8e1bc9bf04000000, 0xb1a2bc2ec5000000, 0xde0b6b3a76400000, 0x8ac7230489e80000,
    0xad78ebc5ac620000, 0xd8d726b7177a8000, 0x878678326eac9000, 0xa968163f0a57b400, 0xd3c21bcecceda100,
    0x84595161401484a0, 0xa56fa5b99019a5c8, 0xcecb8f27f4200f3a, 0x813f3978f8940984, 0xa18f07d736b90be5,
    0xc9f2c9cd04674ede, 0xfc6f7c4045812296, 0x9dc5ada82b70b59d, 0xc5371912364ce305, 0xf684df56c3e01bc6,
    0x9a130b963a6c115c, 0xc097ce7bc90715b3, 0xf0bdc21abb48db20, 0x96769950b50d88f4, 0xbc143fa4e250eb31,
    0xeb194f8e1ae525fd, 0x92efd1b8d0cf37be, 0xb7abc627050305ad, 0xe596b7b0c643c719, 0x8f7e32ce7bea5c6f,
    0xb35dbf821ae4f38b, 0xe0352f62a19e306e};

struct decimal {
    uint32_t digits;
    int exponent;
};

/* floor(value * factor / 2^19), without shifting a negative number. */
static int scale_logarithm(int value, int factor)
{
    return (value * factor + (1 << 29)) / (1 << 19) - (1 << 10);
}

/* quarters * 2^(exponent - 2) * 10^power, in 32.32 fixed point. */
static uint64_t to_fixed(uint32_t quarters, int exponent, int power)
{
    uint64_t factor = powers_of_ten[power - LEAST_POWER];
    int shift = exponent + scale_logarithm(power, 1741647) - 1; /* log2(10); the shift is 2 to 5 */
    uint64_t shifted = (uint64_t)quarters << shift;
    return shifted * (factor >> 32) + (shifted * (uint32_t)factor >> 32);
}

static struct decimal shortest_decimal(uint32_t magnitude)
{
    uint32_t field = magnitude >> 23;
    uint32_t fraction = magnitude & 0x7fffff;
    uint32_t quarters = (field ? fraction | 0x800000 : fraction) * 4;
    int exponent = (int)max_u32(field, 1) - 150;
    uint32_t below = !fraction && field > 1 ? 1 : 2;
    uint32_t above = magnitude == LARGEST_FLOAT ? 0 : 2;

    /* The power that puts neighbouring floats 10 to 100 apart; the factor is log10(2). */
    int power = 1 - scale_logarithm(exponent, 157826);
    uint32_t outside = (uint32_t)((to_fixed(quarters - below, exponent, power) + EDGE_MARGIN) >> 32);
    uint32_t highest = (uint32_t)((to_fixed(quarters + above, exponent, power) - EDGE_MARGIN) >> 32);
    uint64_t exact = to_fixed(quarters, exponent, power);
    uint32_t digits = (uint32_t)(exact >> 32);
    bool rounds_up = exact >> 31 & 1;
    for (; highest / 10 > outside / 10; power--) {
        rounds_up = digits % 10 >= 5;
        digits /= 10;
        highest /= 10;
        outside /= 10;
    }
    return (struct decimal){min_u32(max_u32(digits + rounds_up, outside + 1), highest), -power};
}

/* Digits are moved in blocks of one size, which is quicker than moving just those that there are. */
#define DIGIT_BLOCK 16

static char *print_scientific(char *out, uint32_t digits, int exponent)
{
    char *end = text_unsigned_at(out + 1, digits);
    exponent += (int)(end - out) - 2;
    out[0] = out[1];
    out[1] = '.';
    end -= end == out + 2;
    int shown = exponent < 0 ? -exponent : exponent;
    const char ending[] = {'e', exponent < 0 ? '-' : '+', (char)('0' + shown / 10), (char)('0' + shown % 10)};
    memcpy(end, ending, sizeof ending);
    return end + sizeof ending;
}

static char *print_decimal(char *out, struct decimal decimal)
{
    char digits[2 * DIGIT_BLOCK];
    memset(digits, '0', sizeof digits);
    int count = (int)(text_unsigned_at(digits, decimal.digits) - digits);
    int point = count + decimal.exponent; /* how many digits stand before it */
    if (point > 9 || point < -3)
        return print_scientific(out, decimal.digits, decimal.exponent);
    if (point <= 0) {
        memcpy(out, "0.000", sizeof "0.000");
        memcpy(out + 2 - point, digits, DIGIT_BLOCK);
        return out + 2 - point + count;
    }
    memcpy(out, digits, DIGIT_BLOCK);
    out[point] = '.';
    memcpy(out + point + 1, digits + point, DIGIT_BLOCK);
    return out + 1 + (count > point ? count : point + 1);
}

char *text_float_at(char *out, uint32_t bits)
{
    uint32_t magnitude = bits & 0x7fffffff;
    assert(magnitude <= LARGEST_FLOAT);
    *out = '-';
    out += bits >> 31;

    /* Most constants are small whole numbers. */
    uint32_t significand = (magnitude & 0x7fffff) | 0x800000;
    uint32_t fraction_bits = 150 - (magnitude >> 23);
    if (magnitude && fraction_bits > lowest_bit(significand))
        return print_decimal(out, shortest_decimal(magnitude));
    out = text_unsigned_at(out, magnitude ? significand >> fraction_bits : 0);
    *out++ = '.';
    *out++ = '0';
    return out;
}

void text_float(struct text *text, uint32_t bits)
{
    text_commit(text, text_float_at(text_reserve(text, TEXT_NUMBER_ROOM), bits));
}

/* ---- Parsing ---- */

/* No edge between two doubles has more digits, so of any further ones it only matters whether they are all 0. */
#define MOST_DIGITS 780

/* Every number above 10^MOST_MAGNITUDE is infinite, and every one below its reciprocal is 0. */
#define MOST_MAGNITUDE 330

/* Holds 4 * 10^(MOST_DIGITS + MOST_MAGNITUDE + 1). Words past `count` are undefined, and the top one is not 0. */
struct big {
    uint32_t count;
    uint32_t words[120];
};

struct format {
    int fraction_bits, exponent_bits;
};

/* significand * 10^exponent */
struct scanned {
    struct big significand;
    int digits;
    int64_t exponent;
};

static void big_multiply_add(struct big *big, uint32_t factor, uint32_t addend)
{
    uint64_t carry = addend;
    for (uint32_t i = 0; i < big->count; i++, carry >>= 32) {
        carry += (uint64_t)big->words[i] * factor;
        big->words[i] = (uint32_t)carry;
    }
    if (carry)
        big->words[big->count++] = (uint32_t)carry;
}

static void big_shift_left(struct big *big, int bits)
{
    for (; bits > 0; bits -= 31)
        big_multiply_add(big, 1U << min_u32((uint32_t)bits, 31), 0);
}

static int big_length(const struct big *big)
{
    return (int)((big->count - 1) * 32 + highest_bit(big->words[big->count - 1]));
}

static bool big_is_less(const struct big *a, const struct big *b)
{
    if (a->count != b->count)
        return a->count < b->count;
    for (uint32_t i = a->count; i--;) {
        if (a->words[i] != b->words[i])
            return a->words[i] < b->words[i];
    }
    return false;
}

/* One step of long division: subtracts the divisor if it fits, doubles the rest, and returns the quotient's bit. */
static bool big_divide_step(struct big *rest, const struct big *divisor)
{
    bool fits = !big_is_less(rest, divisor);
    uint64_t borrow = 0;
    for (uint32_t i = 0; fits && i < rest->count; i++) {
        uint64_t difference = rest->words[i] - borrow - (i < divisor->count ? divisor->words[i] : 0);
        rest->words[i] = (uint32_t)difference;
        borrow = difference >> 63;
    }
    while (rest->count && !rest->words[rest->count - 1])
        rest->count--;
    big_shift_left(rest, 1);
    return fits;
}

static uint64_t infinity(struct format format)
{
    return ((UINT64_C(1) << format.exponent_bits) - 1) << format.fraction_bits;
}

static uint64_t round_to_binary(struct scanned *number, struct format format)
{
    struct big *rest = &number->significand;
    if (!rest->count || number->digits + number->exponent < -MOST_MAGNITUDE)
        return 0;
    if (number->digits + number->exponent > MOST_MAGNITUDE)
        return infinity(format);
    struct big divisor = {1, {1}};
    for (int64_t i = 0; i < number->exponent; i++)
        big_multiply_add(rest, 10, 0);
    for (int64_t i = 0; i > number->exponent; i--)
        big_multiply_add(&divisor, 10, 0);

    /* Bring rest / divisor into [1, 2). */
    int exponent = big_length(rest) - big_length(&divisor);
    big_shift_left(rest, -exponent);
    big_shift_left(&divisor, exponent);
    if (big_is_less(rest, &divisor)) {
        big_shift_left(rest, 1);
        exponent--;
    }

    int field = exponent + (1 << (format.exponent_bits - 1)) - 1;
    int precision = format.fraction_bits + (field < 1 ? field : 1);
    if (precision < 0)
        return 0;
    if (field >= (1 << format.exponent_bits) - 1)
        return infinity(format);
    uint64_t bits = 0;
    for (int i = 0; i < precision; i++)
        bits = bits << 1 | big_divide_step(rest, &divisor);
    if (big_divide_step(rest, &divisor) && (rest->count || bits & 1))
        bits++;
    /* The leading bit, and any carry from rounding, add to the exponent field. */
    return bits + (field < 1 ? 0 : (uint64_t)(field - 1) << format.fraction_bits);
}

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

static const char *skip_sign(const char *at, const char *end)
{
    return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

static const char *scan_significand(const char *at, const char *end, struct scanned *number)
{
    bool after_point = false;
    bool inexact = false;
    for (; is_digit(at, end) || (at < end && *at == '.' && !after_point); at++) {
        if (*at == '.') {
            after_point = true;
        } else if (number->digits < MOST_DIGITS) {
            big_multiply_add(&number->significand, 10, (uint32_t)(*at - '0'));
            number->digits += number->significand.count != 0;
            number->exponent -= after_point;
        } else {
            inexact |= *at != '0';
            number->exponent += !after_point;
        }
    }
    if (inexact) {
        big_multiply_add(&number->significand, 10, 1);
        number->digits++;
        number->exponent--;
    }
    return at;
}

static const char *scan_exponent(const char *start, const char *end, struct scanned *number)
{
    if (start == end || (*start | 0x20) != 'e' || !is_digit(skip_sign(start + 1, end), end))
        return start;
    const char *at = skip_sign(start + 1, end);
    int64_t exponent = 0;
    for (; is_digit(at, end); at++) {
        if (exponent < INT64_MAX / 100)
            exponent = exponent * 10 + (*at - '0');
    }
    number->exponent += start[1] == '-' ? -exponent : exponent;
    return at;
}

static bool skip_word(const char **at, const char *end, const char *word)
{
    const char *next = *at;
    for (; *word; word++, next++) {
        if (next == end || (*next | 0x20) != *word)
            return false;
    }
    *at = next;
    return true;
}

static size_t parse(const char *text, size_t size, struct format format, uint64_t *bits)
{
    const char *end = text + size;
    const char *at = skip_sign(text, end);
    if (skip_word(&at, end, "infinity") || skip_word(&at, end, "inf")) {
        *bits = infinity(format);
    } else if (skip_word(&at, end, "nan")) {
        *bits = infinity(format) | UINT64_C(1) << (format.fraction_bits - 1);
    } else if (is_digit(at, end) || (at < end && *at == '.' && is_digit(at + 1, end))) {
        struct scanned number = {0};
        at = scan_exponent(scan_significand(at, end, &number), end, &number);
        *bits = round_to_binary(&number, format);
    } else {
        *bits = 0;
        return 0;
    }
    *bits |= (uint64_t)(*text == '-') << (format.fraction_bits + format.exponent_bits);
    return (size_t)(at - text);
}

size_t number_parse_float(const char *text, size_t size, uint32_t *bits)
{
    uint64_t wide;
    size_t taken = parse(text, size, (struct format){23, 8}, &wide);
    *bits = (uint32_t)wide;
    return taken;
}

size_t number_parse_double(const char *text, size_t size, uint64_t *bits)
{
    return parse(text, size, (struct format){52, 11}, bits);
}
