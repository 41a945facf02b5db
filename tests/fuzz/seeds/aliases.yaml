name: aliases
workers: 3
handover_cycles: 2
x-op: &op {fn: step, cycles: 5}
pools:
  - {name: arena, align: 8, section: .fast}
buffers:
  - {name: x, size: 16, role: input, pool: arena}
  - {name: w, size: 4, role: const}
  - {name: s, size: 8, role: state, align: 32}
  - {name: t, size: 32}
  - {name: l, size: 16, alias: t}
  - {name: h, size: 16, alias: t, offset: 16}
  - {name: p, size: 16, offset: 128}
  - {name: u, size: 16}
  - {name: y, size: 0x10, role: output}
ops:
  - {<<: *op, name: a, reads: [x], writes: [l]}
  - {<<: *op, name: b, reads: [x], writes: [h], priority: 2}
  - {name: c, reads: [t, s], writes: [p, s], scratch: [{offset: 256, size: 8}]}
  - {name: d, reads: [p], writes: [u], in_place: {u: p}, after: [a]}
  - {name: e, reads: [u], writes: [l], parts: 2, scratch: 8, returns: void}
  - {name: f, reads: [l], writes: [y], async: true, args: [l, y, w, 1.5, $token]}
