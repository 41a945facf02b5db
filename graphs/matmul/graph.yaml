# A matrix product on a 2 x 2 array of PEs, with the whole design given.
name: matmul
workers: 2
nest:
  loops: [{name: i, extent: 32}, {name: j, extent: 32}, {name: k, extent: 32}]
  arrays:
    - {name: A, type: int32_t, shape: [32, 32]}
    - {name: B, type: int32_t, shape: [32, 32]}
    - {name: C, type: int32_t, shape: [32, 32]}
  statement: "C[i][j] += A[i][k] * B[j][k]"
  space: [i, j]
  array_part: {i: 16, j: 16, k: 16}
  latency: {i: 8, j: 8}
  simd: 2
