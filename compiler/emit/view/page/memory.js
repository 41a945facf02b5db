// One pool's addresses against time. Address 0 is at the bottom.

class MemoryPanel extends TimePanel {
  /** @param {Pool} pool @param {number} height */
  constructor(pool, height) {
    const shown = placements.filter((placement) => placement.pool === pool);
    const moves = steps.filter((step) => step.isMove).flatMap((step) =>
      step.operands.filter((operand) => operand.pool === pool).map((operand) => ({step, operand})));
    super(`Memory: ${pool.name}, in bytes`, height, new Axis(pool.size, 16),
      moves.length > 0 ? [["spill or reload", SPILL_FILL]] : []);
    this.pool = pool;
    this.shown = shown;
    this.moves = moves;
  }

  /** @param {number} from @param {number} to @param {number} offset @param {number} size */
  boxOfBytes(from, to, offset, size) {
    return this.boxOf(from, to, this.y.size - offset - size, this.y.size - offset);
  }

  drawScales() {
    super.drawScales();
    const addresses = new Axis(this.y.size, 1);
    addresses.show(this.y.size - this.y.from - this.y.span, this.y.span);
    for (const address of addresses.ticks(this.height / 30, [2])) {
      this.gutterLabel(amount(address), this.down(this.y.size - address));
    }
  }

  draw() {
    for (const placement of litLast(this.shown)) {
      const {buffer, offset, size, from, to} = placement;
      const box = this.boxOfBytes(from, to, offset, size);
      if (box && (this.claim(box) || attention.lit.has(placement))) {
        const tip = () => `${buffer.name}: ${amount(size, "byte")} at ${amount(offset)}, ` +
          `live from ${amount(from)} to ${amount(to)}`;
        this.block({...box, subject: buffer, tip}, buffer.fill, buffer.name, isFaded(placement));
      }
    }
    for (const {step, operand} of this.moves) {
      const box = this.boxOfBytes(step.from, step.to, operand.offset, operand.buffer.size);
      if (box) {
        this.block({...box, subject: step, tip: () => stepTip(step)}, SPILL_FILL, "", isFaded(step));
      }
    }
  }
}
