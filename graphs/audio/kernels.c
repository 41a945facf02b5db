#include "kernels.h"

#include <math.h>

const Filter DC_BLOCKER = {1.0F, -1.0F, 0.0F, -0.995F, 0.0F};

const Filter BAND_FILTERS[BANDS] = {
    {0.0003751F, 0.0007501F, 0.0003751F, -1.9444772F, 0.9459774F},  /* below 300 Hz */
    {0.1154561F, 0.0000000F, -0.1154561F, -1.7539529F, 0.7690877F}, /* around 1 kHz */
    {0.7570748F, -1.5141497F, 0.7570748F, -1.4542406F, 0.5740587F}, /* above 3 kHz */
};

static const float FULL_SCALE = 32767.0F, ATTACK = 0.05F, RELEASE = 0.0005F;

int32_t decode(const int16_t *pcm, float *samples) {
    for (int i = 0; i < FRAME; i++) {
        samples[i] = (float)pcm[i] / FULL_SCALE;
    }
    return 0;
}

int32_t encode(const float *samples, int16_t *pcm) {
    for (int i = 0; i < FRAME; i++) {
        pcm[i] = (int16_t)lrintf(fminf(fmaxf(samples[i], -1.0F), 1.0F) * FULL_SCALE);
    }
    return 0;
}

int32_t biquad(const Filter *filter, FilterState *state, const float *from, float *to) {
    for (int i = 0; i < FRAME; i++) {
        float in = from[i], out = filter->b0 * in + state->first;
        state->first = filter->b1 * in - filter->a1 * out + state->second;
        state->second = filter->b2 * in - filter->a2 * out;
        to[i] = out;
    }
    return 0;
}

int32_t compress(float *samples, float *envelope, double threshold) {
    for (int i = 0; i < FRAME; i++) {
        float rise = fabsf(samples[i]) - *envelope;
        *envelope += rise * (rise > 0 ? ATTACK : RELEASE);
        samples[i] *= (float)threshold / fmaxf(*envelope, (float)threshold);
    }
    return 0;
}

int32_t mix(const float *bands, float *mixed) {
    for (int i = 0; i < FRAME; i++) {
        mixed[i] = bands[i] + bands[FRAME + i] + bands[2 * FRAME + i];
    }
    return 0;
}

int32_t meter(const float *samples, float *level) {
    float energy = 0;
    for (int i = 0; i < FRAME; i++) {
        energy += samples[i] * samples[i];
    }
    *level = sqrtf(energy / (float)FRAME);
    return 0;
}
