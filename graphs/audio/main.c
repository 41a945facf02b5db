/* Runs a rising tone through the tables and through a plain serial program, frame by frame. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "kernels.h"
#include "sched.gen.h"

enum { FRAMES = 400 };

typedef struct {
    int16_t pcm[FRAME];
    float level;
} Result;

static void make_frame(int frame, int16_t *pcm) {
    for (int i = 0; i < FRAME; i++) {
        double sample = frame * FRAME + i;
        pcm[i] = (int16_t)(2000 + 24000 * sin(4e-6 * sample * sample));
    }
}

static void run_serially(const int16_t *pcm, Result *result) {
    static const double THRESHOLDS[BANDS] = {0.25, 0.125, 0.0625};
    static FilterState dc_state, band_states[BANDS];
    static float envelopes[BANDS];
    float samples[FRAME], bands[BANDS * FRAME], mixed[FRAME];
    decode(pcm, samples);
    biquad(&DC_BLOCKER, &dc_state, samples, samples);
    for (size_t band = 0; band < BANDS; band++) {
        biquad(&BAND_FILTERS[band], &band_states[band], samples, &bands[band * FRAME]);
        compress(&bands[band * FRAME], &envelopes[band], THRESHOLDS[band]);
    }
    mix(bands, mixed);
    meter(mixed, &result->level);
    encode(mixed, result->pcm);
}

int main(void) {
    SchedcWorkers workers;
    if (schedc_workers_start(&workers, BANDS) != 0) {
        return 1;
    }
    int equal = 0;
    float loudest = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        int16_t pcm[FRAME];
        Result result, expected;
        make_frame(frame, pcm);
        run_serially(pcm, &expected);
        audio_io io = {.pcm_in = pcm, .pcm_out = result.pcm, .level = &result.level};
        if (audio_run(&workers, &io) != 0) {
            break;
        }
        equal +=
            memcmp(result.pcm, expected.pcm, sizeof pcm) == 0 && result.level == expected.level;
        loudest = fmaxf(loudest, result.level);
    }
    schedc_workers_stop(&workers);
    printf("%d of %d frames equal the serial program's; loudest level %.2f\n", equal, FRAMES,
           (double)loudest);
    return equal != FRAMES;
}
