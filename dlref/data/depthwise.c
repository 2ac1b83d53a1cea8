/* An int8 depthwise convolution with two mistakes in it, and a program that logs what it does.
   Notebook 28 finds the mistakes. To make depthwise.log: cc depthwise.c && ./a.out */
#include <stdint.h>
#include <stdio.h>

enum { H = 16, W = 24, C = 4, STRIDE = 2, OUT_H = H / STRIDE, OUT_W = W / STRIDE };

typedef struct {
    int32_t input_zero, output_zero, multiplier, right_shift;
} scaling;

/* 3x3, stride 2, SAME. With even sides, the only padding is at the bottom and on the right. */
static void depthwise(const int8_t *x, const int8_t *w, const int32_t *bias, scaling s, int8_t *out)
{
    for (int out_y = 0; out_y < OUT_H; out_y++)
        for (int out_x = 0; out_x < OUT_W; out_x++)
            for (int c = 0; c < C; c++) {
                int32_t sum = bias[c];
                for (int tap_y = 0; tap_y < 3; tap_y++)
                    for (int tap_x = 0; tap_x < 3; tap_x++) {
                        int in_y = out_y * STRIDE + tap_y, in_x = out_x * STRIDE + tap_x;
                        int value = in_y < H && in_x < W ? x[(in_y * W + in_x) * C + c] : 0;
                        sum += (value - s.input_zero) * w[(tap_y * 3 + tap_x) * C + c];
                    }
                int64_t q = ((int64_t)sum * s.multiplier >> (31 + s.right_shift)) + s.output_zero;
                out[(out_y * OUT_W + out_x) * C + c] = q < -128 ? -128 : q > 127 ? 127 : q;
            }
}

/* The log, in the style of ESP-IDF. The time is a count, so that every run prints the same. */
static void begin(const char *tag)
{
    static int now = 280;
    printf("\033[0;32mI (%d) %s:", now += 4, tag);
}

static void note(const char *tag, const char *text)
{
    begin(tag);
    printf(" %s\033[0m\n", text);
}

static void dump(const char *tag, const int8_t *values, int count)
{
    for (int at = 0; at < count; at++) {
        if (at % 12 == 0)
            begin(tag);
        printf(" %d%s", values[at], at % 12 == 11 ? "\033[0m\n" : "");
    }
}

static int8_t random_byte(void)
{
    static uint32_t state = 28;
    state = state * 1664525u + 1013904223u;
    return (int8_t)((int)(state >> 24) - 128);
}

int main(void)
{
    static int8_t x[H * W * C], w[9 * C], out[OUT_H * OUT_W * C];
    const int32_t no_bias[C] = {0}, bias[C] = {900, -1500, 300, -40};

    note("boot", "firmware 1.4.2, 2 cores at 240 MHz");
    note("main", "running the self-test: all ones");
    for (int at = 0; at < H * W * C; at++)
        x[at] = w[at % (9 * C)] = 1;
    depthwise(x, w, no_bias, (scaling){0, 0, 1 << 30, -1}, out);
    dump("ones", out, sizeof out);

    for (int at = 0; at < H * W * C; at++)
        x[at] = random_byte();
    for (int at = 0; at < 9 * C; at++)
        w[at] = random_byte();
    dump("input", x, sizeof x);
    dump("weights", w, sizeof w);
    depthwise(x, w, bias, (scaling){-37, 5, 1518500250, 8}, out);
    note("main", "layer 1 done, 3456 multiply-adds");
    dump("output", out, 24);
    note("wifi", "retry 2 of 5, signal -67 dBm");
    dump("output", out + 24, sizeof out - 24);
    note("main", "free heap 281344 bytes");
    return 0;
}
