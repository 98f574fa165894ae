/* Runs one mixture-of-experts layer on host memory, and checks it against plain loops. */
#include <ixbridge.h>

#include <math.h>
#include <stdio.h>

enum {
    TOKENS = 3,
    HIDDEN = 8,
    INNER = 4,
    EXPERTS = 4,
    TOPK = 2,
};

static float hidden[TOKENS][HIDDEN], output[TOKENS][HIDDEN];
static float w13[EXPERTS][2 * INNER][HIDDEN], w2[EXPERTS][HIDDEN][INNER];

/* Each token favours two experts equally, so each of them weighs one half. */
static float logits[TOKENS][EXPERTS] = {{2, 2, 0, 0}, {0, 2, 0, 2}, {2, 0, 0, 2}};

static ixb_tensor floats(void *data, int32_t ndim, int64_t *shape) {
    return (ixb_tensor){.data = data,
                        .device = {IXB_DEVICE_CPU, 0},
                        .ndim = ndim,
                        .dtype = {IXB_TYPE_FLOAT, 32, 1},
                        .shape = shape};
}

static void fill(void *memory, size_t bytes) {
    float *values = memory;
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        values[i] = sinf((float)(i + bytes));
}

static float expert_output(int expert, int token, int column) {
    float sum = 0;
    for (int i = 0; i < INNER; i++) {
        float gate = 0;
        float up = 0;
        for (int h = 0; h < HIDDEN; h++) {
            gate += w13[expert][i][h] * hidden[token][h];
            up += w13[expert][INNER + i][h] * hidden[token][h];
        }
        sum += w2[expert][column][i] * gate / (1 + expf(-gate)) * up;
    }
    return sum;
}

static int count_wrong(void) {
    int wrong = 0;
    for (int token = 0; token < TOKENS; token++)
        for (int column = 0; column < HIDDEN; column++) {
            float wanted = 0;
            for (int expert = 0; expert < EXPERTS; expert++)
                if (logits[token][expert] > 0)
                    wanted += expert_output(expert, token, column) / TOPK;
            wrong += !(fabsf(output[token][column] - wanted) < 1e-3F);
        }
    return wrong;
}

int main(void) {
    fill(hidden, sizeof hidden);
    fill(w13, sizeof w13);
    fill(w2, sizeof w2);
    int64_t rows_shape[] = {TOKENS, HIDDEN};
    int64_t logits_shape[] = {TOKENS, EXPERTS};
    int64_t w13_shape[] = {EXPERTS, INNER + INNER, HIDDEN};
    int64_t w2_shape[] = {EXPERTS, HIDDEN, INNER};
    ixb_tensor output_tensor = floats(output, 2, rows_shape);
    ixb_tensor hidden_tensor = floats(hidden, 2, rows_shape);
    ixb_tensor logits_tensor = floats(logits, 2, logits_shape);
    ixb_tensor w13_tensor = floats(w13, 3, w13_shape);
    ixb_tensor w2_tensor = floats(w2, 3, w2_shape);

    if (ixb_fused_moe_forward(&output_tensor, &hidden_tensor, &logits_tensor, &w13_tensor,
                              &w2_tensor, TOPK, true, NULL) != IXB_OK) {
        fprintf(stderr, "%s\n", ixb_last_error());
        return 1;
    }
    int wrong = count_wrong();
    printf("ixbridge %s: MoE layer, %d tokens, top-%d of %d experts: %d of %d values right\n",
           ixb_version(), TOKENS, TOPK, EXPERTS, TOKENS * HIDDEN - wrong, TOKENS * HIDDEN);
    return wrong != 0;
}
