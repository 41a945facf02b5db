/* Signal processing on frames of FRAME samples at 48 kHz. */
#ifndef AUDIO_KERNELS_H
#define AUDIO_KERNELS_H

#include <stdint.h>

enum { FRAME = 256, BANDS = 3 };

typedef struct {
    float b0, b1, b2, a1, a2;
} Filter;

typedef struct {
    float first, second;
} FilterState;

extern const Filter DC_BLOCKER, BAND_FILTERS[BANDS];

int32_t decode(const int16_t *pcm, float *samples);
int32_t encode(const float *samples, int16_t *pcm);

/* `from` and `to` may be the same frame. */
int32_t biquad(const Filter *filter, FilterState *state, const float *from, float *to);

/* Holds the signal's envelope near `threshold`. */
int32_t compress(float *samples, float *envelope, double threshold);

int32_t mix(const float *bands, float *mixed);

/* The frame's root mean square. */
int32_t meter(const float *samples, float *level);

#endif
