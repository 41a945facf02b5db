timeline:
  clock_hz: 100000000
  sync_margin: 50
  boards:
    - {name: m, master: true, sync_cycles: 10}
    - {name: g, sync_cycles: 4, load_switch: 2}
  epochs:
    - events:
        - {name: p, board: g, channel: x, at: 64, cycles: 8, load: 12, claims: [t0]}
        - {name: q, board: g, channel: y, at: 100, cycles: 8, load: 20, args: [3]}
        - {name: e, board: g, at: 48, cycles: 1, fn: edge}
    - events:
        - {name: r, board: g, channel: x, at: 7, cycles: 8, load: 16}
        - {name: s, board: m, at: 2us, cycles: 1}
