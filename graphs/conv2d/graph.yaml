# A layer of 3 x 3 filters on 8-bit data. The compiler chooses the design, within 16 KiB.
name: conv2d
workers: 2
nest:
  loops:
    - {name: o, extent: 16}  # filter
    - {name: r, extent: 14}  # row
    - {name: c, extent: 30}  # column
    - {name: i, extent: 8}   # channel
    - {name: p, extent: 3}
    - {name: q, extent: 3}
  arrays:
    - {name: image, type: uint8_t, shape: [8, 16, 32]}
    - {name: weights, type: int8_t, shape: [16, 8, 3, 3]}
    - {name: result, type: int32_t, shape: [16, 14, 30]}
  statement: "result[o][r][c] += weights[o][i][p][q] * (image[i][r + p][c + q] - 128)"
  max_bytes: 16KiB
