workers: 1
units:
  - {name: bus}
buffers:
  - {name: t, size: 8}
ops:
  - {name: a, writes: [t], cycles: 10, release: 5}
  - {name: b, unit: bus, cycles: 20, deadline: 64}
  - {name: c, unit: bus, reads: [t], cycles: 7, release: 16, deadline: 48}
