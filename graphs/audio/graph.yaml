# A three-band compressor. Each frame is 256 samples; the filters keep their state between frames.
name: audio
workers: 3
includes: [kernels.h]

buffers:
  - {name: pcm_in,  size: 512, role: input}
  - {name: pcm_out, size: 512, role: output}
  - {name: level,   size: 4,   role: output}
  - {name: samples, size: 1KiB}
  - {name: mixed,   size: 1KiB}

  # The bands are written one by one, and read as one array.
  - {name: bands, size: 3KiB}
  - {name: low,  size: 1KiB, alias: bands}
  - {name: mid,  size: 1KiB, alias: bands, offset: 1KiB}
  - {name: high, size: 1KiB, alias: bands, offset: 2KiB}

  - {name: dc_state,      size: 8, role: state}
  - {name: low_state,     size: 8, role: state}
  - {name: mid_state,     size: 8, role: state}
  - {name: high_state,    size: 8, role: state}
  - {name: low_envelope,  size: 4, role: state}
  - {name: mid_envelope,  size: 4, role: state}
  - {name: high_envelope, size: 4, role: state}

ops:
  - {name: decode, reads: [pcm_in], writes: [samples], cycles: 300}
  - name: block_dc
    fn: biquad
    reads: [samples, dc_state]
    writes: [samples, dc_state]
    args: [{c: "&DC_BLOCKER"}, dc_state, samples, samples]
    cycles: 2000

  - name: filter_low
    fn: biquad
    reads: [samples, low_state]
    writes: [low, low_state]
    args: [{c: "&BAND_FILTERS[0]"}, low_state, samples, low]
    cycles: 2000
  - name: filter_mid
    fn: biquad
    reads: [samples, mid_state]
    writes: [mid, mid_state]
    args: [{c: "&BAND_FILTERS[1]"}, mid_state, samples, mid]
    cycles: 2000
  - name: filter_high
    fn: biquad
    reads: [samples, high_state]
    writes: [high, high_state]
    args: [{c: "&BAND_FILTERS[2]"}, high_state, samples, high]
    cycles: 2000

  - name: compress_low
    fn: compress
    reads: [low, low_envelope]
    writes: [low, low_envelope]
    args: [low, low_envelope, 0.25]
    cycles: 3000
  - name: compress_mid
    fn: compress
    reads: [mid, mid_envelope]
    writes: [mid, mid_envelope]
    args: [mid, mid_envelope, 0.125]
    cycles: 3000
  - name: compress_high
    fn: compress
    reads: [high, high_envelope]
    writes: [high, high_envelope]
    args: [high, high_envelope, 0.0625]
    cycles: 3000

  - {name: mix, reads: [bands], writes: [mixed], cycles: 500}
  - {name: meter, reads: [mixed], writes: [level], cycles: 400}
  - {name: encode, reads: [mixed], writes: [pcm_out], cycles: 400}
