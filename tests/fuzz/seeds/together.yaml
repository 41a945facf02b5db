workers: 2
handover_cycles: 1
units:
  - {name: dma}
pools:
  - {name: near, capacity: 128, align: 4, spill: {to: far, out_unit: dma, cycles: 2, fn: move}}
  - {name: far, capacity: 1000}
buffers:
  - {name: x, size: 32, role: input, pool: near}
  - {name: s, size: 8, role: state}
  - {name: io, size: 0, role: state}
  - {name: t, size: 48, align: 16}
  - {name: l, size: 32, alias: t}
  - {name: h, size: 16, alias: t, offset: 32}
  - {name: p, size: 8, offset: 0}
  - {name: u, size: 32}
  - {name: v, size: 32}
  - {name: w, size: 64}
  - {name: z, size: 16, pool: [near, far]}
  - {name: y, size: 16, role: output, pool: near}
ops:
  - {name: a, reads: [x, io], writes: [l, io], async: true, unit: dma}
  - {name: b, reads: [x, s], writes: [h, s], cycles: 7}
  - {name: c, reads: [h], writes: [u], parts: 2, scratch: 4, cycles: 8}
  - {name: d, reads: [u], writes: [v], in_place: {v: u}, priority: 1}
  - {name: e, reads: [v], writes: [w], after: [a]}
  - {name: f, reads: [w], writes: [p, z], cycles: 3}
  - {name: g, reads: [t, p], writes: [y]}
