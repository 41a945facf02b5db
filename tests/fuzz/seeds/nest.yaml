nest:
  loops:
    - {name: i, extent: 4}
    - {name: j, extent: 4}
    - {name: k, extent: 4}
  arrays:
    - {name: A, type: int16_t, shape: [4, 8]}
    - {name: B, type: int16_t, shape: [4, 4]}
    - {name: C, type: int32_t, shape: [4, 4]}
  statement: "C[i][j] += A[i][k] * B[j][k]"
  space: [i, j]
  array_part: {i: 4, j: 2, k: 2}
  latency: {i: 2}
  simd: 2
