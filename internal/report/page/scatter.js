// Draws against triangles for every view, on logarithmic axes.

/** An axis that spans the values above 0, or the highest three decades of them. Lower ones sit at its start. */
class Axis {
  /** @param {number[]} values */
  constructor(values) {
    this.high = 1.5 * values.reduce((a, b) => Math.max(a, b), 7);
    this.low = Math.max(values.reduce((a, b) => (b > 0 ? Math.min(a, b) : a), this.high / 10) / 1.4, this.high / 2000);
    this.from = 0; // where it lies on the canvas
    this.to = 1;
  }

  /** @type {(value: number) => number} */
  place = (value) => this.from + (this.to - this.from) * Math.log(value / this.low) / Math.log(this.high / this.low);

  /** @type {(value: number) => number} */
  pin = (value) => this.place(Math.max(value, this.low));

  /** @returns {number[]} */
  ticks() {
    const steps = this.high / this.low > 300 ? [1] : [1, 3];
    return Array.from({ length: 16 }, (_, power) => steps.map((step) => step * 10 ** power)).flat()
      .filter((tick) => tick >= this.low && tick <= this.high);
  }
}

class Scatter {
  /**
   * @param {Level[]} levels one, or before and after
   * @param {number} drawCost
   * @param {(gesture: Gesture, view: number) => void} point is given -1 for no view
   */
  constructor(levels, drawCost, point) {
    this.levels = levels;
    this.drawCost = drawCost;
    this.frames = levels.flatMap((level) => level.frames);
    this.x = new Axis(this.frames.map((frame) => frame.draws));
    this.y = new Axis(this.frames.map((frame) => frame.triangles));
    this.shown = -1;
    this.surface = new Surface('scatter', (context, width, height) => this.paint(context, width, height));
    const { canvas } = this.surface, { frames } = levels[levels.length - 1];
    canvas.onblur = () => point(PASSING, -1);
    canvas.onpointerleave = (event) => {
      if (event.pointerType !== 'touch') point(PASSING, -1);
    };
    canvas.onpointermove = canvas.onpointerup = (event) => {
      const found = nearest(this.frames.map(this.place), [event.offsetX, event.offsetY], 16);
      point(gestureOf(event, false), found < 0 ? found : found % frames.length);
    };
    const byCost = [...frames.keys()].sort((a, b) => frames[b].cost - frames[a].cost);
    canvas.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowLeft: 1, ArrowUp: -1, ArrowRight: -1, PageDown: 20, PageUp: -20 }[event.key];
      if (!step) return;
      event.preventDefault();
      const view = byCost[Math.min(Math.max(byCost.indexOf(this.shown) + step, 0), byCost.length - 1)];
      point(gestureAt(canvas, this.place(frames[view]), false), view);
    };
  }

  /** @type {(frame: Frame) => [number, number]} */
  place = (frame) => [this.x.pin(frame.draws), this.y.pin(frame.triangles)];

  /** @param {number} view */
  show(view) {
    this.shown = view;
    this.surface.repaint();
  }

  /** @type {(context: CanvasRenderingContext2D, width: number, height: number) => void} */
  paint(context, width, height) {
    Object.assign(this.x, { from: 48, to: width - 16 });
    Object.assign(this.y, { from: height - 42, to: 30 });
    this.paintAxes(context);
    this.paintEqualCosts(context);
    const few = this.frames.length <= 64, colours = [themeColour('before'), themeColour('after')];
    let legend = 104;
    this.levels.forEach(({ frames, name }, side) => {
      context.globalAlpha = few ? 1 : 0.6;
      for (const frame of frames.slice(0, 8192)) disc(context, this.place(frame), few ? 4 : 2.2, colours[side]);
      context.globalAlpha = 1;
      const label = `● ${name}`, room = (width - 130) / this.levels.length;
      Object.assign(context, { textAlign: 'left' }).fillText(label, legend, this.y.to - 10, room);
      legend += Math.min(context.measureText(label).width, room) + 14;
    });
    if (this.shown < 0) return;
    const points = this.levels.map(({ frames }) => this.place(frames[this.shown]));
    stroke(context, points, '#fff');
    points.forEach((at, side) => {
      disc(context, at, 6, '#fff');
      disc(context, at, 4, colours[side]);
    });
  }

  /** @param {CanvasRenderingContext2D} context */
  paintAxes(context) {
    const { x, y } = this;
    Object.assign(context, { fillStyle: themeColour('dim'), textAlign: 'center' });
    for (const tick of x.ticks()) {
      stroke(context, [[x.place(tick), y.from], [x.place(tick), y.to]], '#1b2230');
      context.fillText(short(tick), x.place(tick), y.from + 16);
    }
    context.textAlign = 'right';
    for (const tick of y.ticks()) {
      stroke(context, [[x.from, y.place(tick)], [x.to, y.place(tick)]], '#1b2230');
      context.fillText(short(tick), x.from - 8, y.place(tick) + 4);
    }
    stroke(context, [[x.from, y.to], [x.from, y.from], [x.to, y.from]], '#36415a');
    context.fillText('draws →', x.to, y.from + 32);
    Object.assign(context, { textAlign: 'left' }).fillText('↑ triangles', 14, y.to - 10);
  }

  /** @param {CanvasRenderingContext2D} context */
  paintEqualCosts(context) {
    const { x, y, drawCost } = this, steps = 80;
    context.save();
    context.beginPath();
    context.rect(x.from, y.to, x.to - x.from, y.from - y.to);
    context.clip();
    context.setLineDash([3, 4]);
    for (let cost = 10; cost < drawCost * x.high + y.high; cost *= 10) {
      // A curve is level at first and upright at last, so it is traced by the odds between the two parts of the cost.
      const shares = Array.from({ length: steps + 1 }, (_, i) => 1 / (1 + 10 ** (6 - 12 * i / steps)));
      const curve = shares.map((share) => [x.place(cost * share / (drawCost || 1e-9)), y.place(cost * (1 - share))]);
      stroke(context, curve, '#4a5775');
      context.fillText(short(cost), x.place(cost / drawCost) + 5, y.from - 7);
    }
    context.restore();
  }
}

/** @type {(context: CanvasRenderingContext2D, points: number[][], colour: string) => void} */
function stroke(context, points, colour) {
  context.strokeStyle = colour;
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}
