/* Small kernels as firmware has them, run on the cases of "vectors.h", whose names start with T.
   Build with -DCONV, -DDEPTHWISE or -DAVERAGE, and plant a mistake with -DBUG=ITS_NAME. */
#include <stdio.h>

#include "vectors.h"

enum {
    NONE, HALF_KERNEL, PADS_WITH_ZERO, EDGE, OIHW, CHANNEL_FIRST, READS_NCHW, WRITES_NCHW, FLIP,
    STRIDES_SWAPPED, NO_DILATION, NO_BIAS, COUNTS_PADDING, FLOOR_SIZE, ADDS_ZERO, BARE_SHIFT,
    TWO_ROUNDINGS, SHORT_SUM, NO_CLAMP, UNSIGNED_CHAR, ALIGNED_PITCH
};
static const int bug = BUG;

#ifdef DEPTHWISE
typedef int8_t item;
#define FORMAT " %d"
#else
typedef float item;
#define FORMAT " %f"
#endif

static int out_w(void) { return T_OUT_W - (bug == FLOOR_SIZE); }

static int row_of(int out_y, int tap_y)
{
    int stride = bug == STRIDES_SWAPPED ? T_STRIDE_W : T_STRIDE_H;
    int pad = bug == HALF_KERNEL ? T_KERNEL_H / 2 : T_PAD_TOP;
    int y = out_y * stride + tap_y * (bug == NO_DILATION ? 1 : T_DILATION_H) - pad;
    return bug != EDGE ? y : y < 0 ? 0 : y < T_X_H ? y : T_X_H - 1;
}

static int column_of(int out_x, int tap_x)
{
    int stride = bug == STRIDES_SWAPPED ? T_STRIDE_H : T_STRIDE_W;
    int pad = bug == HALF_KERNEL ? T_KERNEL_W / 2 : T_PAD_LEFT;
    int x = out_x * stride + tap_x * (bug == NO_DILATION ? 1 : T_DILATION_W) - pad;
    return bug != EDGE ? x : x < 0 ? 0 : x < T_X_W ? x : T_X_W - 1;
}

static int inside(int y, int x) { return y >= 0 && y < T_X_H && x >= 0 && x < T_X_W; }

static item input(const t_case *t, int y, int x, int c)
{
    int row = T_X_W * T_X_C, pitch = (row + 15) / 16 * 16, at = y * row + x * T_X_C + c;
    if (bug == ALIGNED_PITCH) /* the driver aligned each row, and the kernel was not told */
        return at % pitch < row ? t->x[at / pitch * row + at % pitch] : 0;
    return t->x[bug == READS_NCHW ? (c * T_X_H + y) * T_X_W + x : at];
}

#if defined CONV
static item output(const t_case *t, int out_y, int out_x, int o)
{
    const int taps = T_KERNEL_H * T_KERNEL_W;
    float sum = bug == NO_BIAS ? 0 : t->bias[o];
    for (int tap = 0; tap < taps; tap++) {
        int y = row_of(out_y, tap / T_KERNEL_W), x = column_of(out_x, tap % T_KERNEL_W);
        int k = bug == FLIP ? taps - 1 - tap : tap;
        for (int c = 0; c < T_X_C && inside(y, x); c++) {
            int at = bug == OIHW ? (o * T_X_C + c) * taps + k : (o * taps + k) * T_X_C + c;
            sum += input(t, y, x, c) * t->w[at];
        }
    }
    return sum;
}
#elif defined AVERAGE
static item output(const t_case *t, int out_y, int out_x, int c)
{
    float sum = 0;
    int count = 0;
    for (int tap = 0; tap < T_KERNEL_H * T_KERNEL_W; tap++) {
        int y = row_of(out_y, tap / T_KERNEL_W), x = column_of(out_x, tap % T_KERNEL_W);
        sum += inside(y, x) ? input(t, y, x, c) : 0;
        count += inside(y, x) || bug == COUNTS_PADDING;
    }
    return sum / count;
}
#else
static int64_t scale(int32_t sum, int32_t multiplier, int shift)
{
    int64_t product = (int64_t)sum * multiplier, one = 1, high = (product + (one << 30)) >> 31;
    if (bug == BARE_SHIFT)
        return product >> (31 + shift);
    if (bug == TWO_ROUNDINGS)
        return (high + (one << (shift - 1)) - (high < 0)) >> shift;
    return (product + (one << (30 + shift))) >> (31 + shift);
}

static item output(const t_case *t, int out_y, int out_x, int c)
{
    const int taps = T_KERNEL_H * T_KERNEL_W;
    int32_t sum = t->bias[c];
    for (int tap = 0; tap < taps; tap++) {
        int y = row_of(out_y, tap / T_KERNEL_W), x = column_of(out_x, tap % T_KERNEL_W);
        if (!inside(y, x) && bug != PADS_WITH_ZERO)
            continue;
        int value = inside(y, x) ? input(t, y, x, c) : 0;
        value = bug == UNSIGNED_CHAR ? (unsigned char)value : value;
        value += bug == ADDS_ZERO ? T_INPUT_ZERO : -T_INPUT_ZERO;
        sum += value * t->w[bug == CHANNEL_FIRST ? c * taps + tap : tap * T_OUT_C + c];
    }
    sum = bug == SHORT_SUM ? (int16_t)sum : sum;
    int64_t q = scale(sum, t->multiplier[c], t->right_shift[c]) + T_OUTPUT_ZERO;
    return (int8_t)(bug == NO_CLAMP ? q : q < T_OUT_MIN ? T_OUT_MIN : q > T_OUT_MAX ? T_OUT_MAX : q);
}
#endif

int main(void)
{
    const int count = T_OUT_H * out_w() * T_OUT_C;
    int failed = 0;
    for (int i = 0; i < T_CASES; i++) {
        item out[T_OUT_COUNT];
        for (int at = 0; at < count; at++) {
            int c = at % T_OUT_C, pixel = at / T_OUT_C;
            int to = bug == WRITES_NCHW ? c * T_OUT_H * out_w() + pixel : at;
            out[to] = output(&t_cases[i], pixel / out_w(), pixel % out_w(), c);
        }
        printf("I (%d) main: running case %d of %d", 300 + i, i, T_CASES);
        for (int at = 0; at < count; at++) {
            if (at % 8 == 0)
                printf("\033[0m\n\033[0;32mI (%d) case%d:", 310 + at, i);
            printf(FORMAT, out[at]);
        }
        printf("\033[0m\nW (999) main: check gave %ld\n", t_check(i, out, count));
        failed |= t_check(i, out, count) != 0;
    }
    return failed;
}
