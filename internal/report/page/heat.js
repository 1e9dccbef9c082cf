// The heat maps: what frames cost near each place, on one scale for all files and storeys.

const HEAT_COLOURS = [[38, 52, 128], [44, 112, 172], [72, 178, 170], [226, 214, 110], [244, 138, 62], [222, 52, 68]];
const HEAT_CELLS = 128; // along the projection's longer side

/** @type {(heat: number) => number[]} from 0 to 1 */
function heatColour(heat) {
  const at = Math.min(Math.max(heat || 0, 0), 0.9999) * (HEAT_COLOURS.length - 1), below = Math.floor(at);
  return HEAT_COLOURS[below].map((value, channel) => value + (HEAT_COLOURS[below + 1][channel] - value) * (at - below));
}

/** @type {(data: Data, storey: number) => number[]} all views for the plan that is not cut */
const viewsOn = ({ views, storeys }, storey) =>
  [...views.keys()].filter((view) => storey === storeys.length || views[view].storey === storey);

/**
 * @typedef {{width: number, height: number, cell: number, costs: Float64Array, weights: Float64Array}} Field
 * Takes a mean over the views near each cell, since one view's cost depends most on the way it looks.
 * @param {Data} data
 * @param {FileData} file
 * @param {number} storey
 * @returns {Field}
 */
function costField(data, file, storey) {
  const { projection } = data, views = viewsOn(data, storey);
  const cell = Math.max(projection.width, projection.height) / HEAT_CELLS;
  const width = Math.ceil(projection.width / cell), height = Math.ceil(projection.height / cell);
  const blur = Math.min(Math.max(1.7 * Math.sqrt(width * height / views.length), 3), HEAT_CELLS / 12);
  const reach = 3.5 * blur;
  const costs = new Float64Array(width * height), weights = new Float64Array(width * height);
  for (const view of views) {
    const { at } = data.views[view], x = at[0] / cell - 0.5, y = at[1] / cell - 0.5;
    for (let row = Math.max(Math.ceil(y - reach), 0); row < Math.min(y + reach, height); row++) {
      for (let column = Math.max(Math.ceil(x - reach), 0); column < Math.min(x + reach, width); column++) {
        const weight = Math.exp(((column - x) ** 2 + (row - y) ** 2) / (-2 * blur * blur));
        weights[row * width + column] += weight;
        costs[row * width + column] += weight * file.frames[view].cost;
      }
    }
  }
  return { width, height, cell, weights, costs: costs.map((sum, i) => sum / weights[i]) };
}

/** @type {(data: Data) => [low: number, high: number]} */
function heatRange(data) {
  const storeys = [...data.storeys.keys(), data.storeys.length];
  const fields = data.files.flatMap((file) => storeys.map((storey) => costField(data, file, storey)));
  const costs = fields.flatMap(({ costs, weights }) => [...costs.filter((_, i) => weights[i] > 0.5)]);
  const high = costs.reduce((a, b) => Math.max(a, b), 2);
  return [Math.max(costs.reduce((a, b) => Math.min(a, b), high / 1.5), high / 1000, 1), high];
}

/** @type {(range: [number, number]) => HTMLElement[]} */
function heatLegend([low, high]) {
  const ramp = element('i');
  ramp.style.background = `linear-gradient(90deg, ${HEAT_COLOURS.map((colour) => `rgb(${colour})`)})`;
  return [element('span', short(low)), ramp, element('span', short(high))];
}

class HeatMap {
  /**
   * @param {string} id
   * @param {Level} level
   * @param {Uint32Array} pixels
   * @param {Viewport} viewport
   * @param {{data: Data, storey: number, range: [number, number]}} heat
   * @param {(gesture: Gesture, view: number) => void} point is given -1 for no view
   */
  constructor(id, level, pixels, viewport, { data, storey, range: [low, high] }, point) {
    const field = costField(data, level, storey), here = viewsOn(data, storey);
    const { width, height } = viewport.projection;
    const tint = picture(field.width, field.height, (out) => field.costs.forEach((cost, i) => {
      const [red, green, blue] = heatColour(Math.log(cost / low) / Math.log(high / low));
      out[i] = rgba(red, green, blue, 255 * Math.min(8 * field.weights[i], 1));
    }));
    this.image = picture(width, height, (out) => {
      for (let i = 0; i < out.length; i++) {
        const light = pixels[i] & 255;
        if (light > 0) out[i] = rgba(light, light, light, 255);
      }
    });
    const context = contextOf(this.image);
    context.globalCompositeOperation = 'source-atop';
    context.globalAlpha = 0.72;
    context.drawImage(tint, 0, 0, field.width * field.cell, field.height * field.cell);

    this.views = data.views;
    this.places = here.map((view) => data.views[view].at);
    this.worst = here.reduce((a, b) => (level.frames[b].cost > level.frames[a].cost ? b : a), here[0] ?? -1);
    this.worstLabel = here.length < data.views.length ? 'worst view here' : 'worst view';
    this.shown = -1;
    /** @type {LevelMap} */
    this.map = new LevelMap(id, viewport, (screen, pixel) => this.paint(screen, pixel), (gesture, at) => {
      point(gesture, (at && here[nearest(this.places, at, 24 / this.map.scale)]) ?? -1);
    });
  }

  /** @param {number} view */
  show(view) {
    this.shown = view;
    this.map.repaint();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} pixel
   */
  paint(context, pixel) {
    this.map.backdrop(context, this.image);
    context.fillStyle = '#ffffff90';
    const dot = pixel * (this.places.length > 64 ? 1.5 : 4);
    for (const at of this.places.slice(0, 4096)) context.fillRect(at[0] - dot / 2, at[1] - dot / 2, dot, dot);

    const view = this.views[this.shown < 0 ? this.worst : this.shown];
    if (!view) return;
    const { at, heading, width } = view, reach = 90;
    context.translate(...at);
    context.scale(pixel, pixel);
    const beam = context.createRadialGradient(0, 0, 0, 0, 0, reach);
    beam.addColorStop(0, '#ffffffd0');
    beam.addColorStop(1, '#ffffff00');
    context.fillStyle = beam;
    context.beginPath();
    context.moveTo(0, 0);
    context.arc(0, 0, reach, heading - width / 2, heading + width / 2);
    context.fill();
    disc(context, [0, 0], 6, themeColour('page'));
    disc(context, [0, 0], 4, '#fff');
    if (this.shown >= 0) return;
    const side = at[0] < this.image.width / 2 ? 1 : -1, label = this.worstLabel;
    const length = context.measureText(label).width + 14;
    context.fillStyle = '#0b0e14d8';
    context.beginPath();
    context.roundRect(side * 11, -10, side * length, 20, 10);
    context.fill();
    Object.assign(context, { fillStyle: '#fff', textAlign: 'center' }).fillText(label, side * (11 + length / 2), 4);
  }
}

/** @type {(context: CanvasRenderingContext2D, at: number[], radius: number, colour: string) => void} */
function disc(context, [x, y], radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

/** @type {(points: number[][], at: number[], reach: number) => number} an index, or -1 if none is within reach */
function nearest(points, at, reach) {
  let found = -1;
  points.forEach((point, i) => {
    const away = distance(point, at);
    if (away < reach) [found, reach] = [i, away];
  });
  return found;
}
