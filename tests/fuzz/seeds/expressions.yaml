includes: [kernels.h, <math.h>]
buffers:
  - name: "卷积/0"
    size: 1KiB
    role: inout
ops:
  - name: a
    reads: ["卷积/0"]
    writes: ["卷积/0"]
    scratch: 64
    args:
      - c: "&(Context){$scratch, sizeof \"$$\", ${卷积/0}}"
      - -7
