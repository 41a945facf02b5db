timeline:
  boards:
    - {name: main, master: true, sync_cycles: 17}
    - {name: wave, sync_cycles: 8}
  epochs:
    - events:
        - {name: first, board: wave, channel: a, at: 100, cycles: 15, load: 14}
        - {name: gate, board: wave, at: 80, cycles: 1}
    - events:
        - {name: second, board: wave, channel: a, at: 5, cycles: 15, load: 9}
