# Cool, drive and read out an ion with a master and two waveform generators.
name: pulses
includes: [board.h]
timeline:
  clock_hz: 250MHz
  boards:
    - {name: main, master: true, sync_cycles: 17}
    - {name: rwg0, sync_cycles: 8, load_switch: 4}
    - {name: rwg1, sync_cycles: 8}
  epochs:
    # A PLAY's args are its channel and its waveform; an edge's are its line and its level.
    - events:
        - {name: shutter_open, board: main, at: 0, fn: set_ttl, args: [0, 1]}
        # The LOAD with the later deadline must go first: it is too long to follow the edge.
        - {name: gate, board: rwg1, at: 20, fn: set_ttl, args: [0, 1]}
        - {name: repump, board: rwg1, channel: a, at: 31, cycles: 15, load: 9, claims: [tone0],
           fn: play, load_fn: load, args: [0, {c: REPUMP}]}
        - {name: cool, board: rwg1, channel: b, at: 46, cycles: 15, load: 20, claims: [tone1, tone2],
           fn: play, load_fn: load, args: [1, {c: COOL}]}
        - {name: pump, board: rwg0, channel: a, at: 1us, cycles: 15, load: 14,
           fn: play, load_fn: load, args: [0, {c: PUMP}]}
    - events:
        # These two share a slot, and their LOADs move into the epoch before.
        - {name: red, board: rwg0, channel: a, at: 0, cycles: 15, load: 14,
           fn: play, load_fn: load, args: [0, {c: RED}]}
        - {name: blue, board: rwg0, channel: b, at: 0, cycles: 15, load: 14,
           fn: play, load_fn: load, args: [1, {c: BLUE}]}
        - {name: ramp, board: rwg0, channel: a, at: 2us, cycles: 15, load: 350,
           fn: play, load_fn: load, args: [0, {c: RAMP}]}
        - {name: camera, board: main, at: 2.4us, fn: set_ttl, args: [1, 1]}
    - events:
        - {name: detect, board: rwg1, channel: b, at: 100, cycles: 15, load: 20,
           fn: play, load_fn: load, args: [1, {c: DETECT}]}
        # More cycles than 32 bits can count.
        - {name: shutter_close, board: main, at: 20s, fn: set_ttl, args: [0, 0]}
