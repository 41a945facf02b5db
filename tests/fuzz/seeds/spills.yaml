units:
  - {name: dma}
  - {name: npu}
pools:
  - {name: near, capacity: 64, spill: {to: far, unit: dma, cycles: 3, cycles_per_byte: 0.5}}
  - {name: far}
buffers:
  - {name: x, size: 32, role: input}
  - {name: a, size: 32}
  - {name: b, size: 32}
  - {name: c, size: 32}
  - {name: d, size: 16, pool: [near, far]}
  - {name: y, size: 4, role: output}
ops:
  - {name: k, reads: [x], writes: [a], unit: dma, reloadable: true}
  - {name: l, reads: [a], writes: [b], unit: npu, cycles: 9}
  - {name: m, reads: [b], writes: [c], cycles: 4}
  - {name: n, reads: [c, a], writes: [c], unit: npu}
  - {name: p, reads: [c], writes: [d]}
  - {name: o, reads: [d, b], writes: [y]}
