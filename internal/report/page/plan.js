// The plans, with each draw in a colour of its own.

/**
 * Steps by irrational numbers keep draws that are near in the file, and so in the level, far apart in colour.
 * @param {number} draw
 * @returns {number[]} red, green and blue, out of 255
 */
function colourOf(draw) {
  const hue = 2 * Math.PI * (draw * 0.618034 + 0.62), lightness = 176 + 44 * ((draw * 0.414214) % 1);
  return [0, 1, 2].map((channel) =>
    Math.min(Math.round(lightness + 74 * Math.cos(hue - channel * 2 * Math.PI / 3)) - 10, 255));
}

/** @type {(draw: number) => HTMLElement} */
function swatch(draw) {
  const made = element('i.swatch');
  made.style.background = `rgb(${colourOf(draw)})`;
  return made;
}

/** @type {(context: CanvasRenderingContext2D, box: Box, pixel: number) => void} */
function paintRing(context, [left, top, right, bottom], pixel) {
  const gap = 6 * pixel;
  context.beginPath();
  context.roundRect(left - gap, top - gap, right - left + 2 * gap, bottom - top + 2 * gap, gap);
  Object.assign(context, { strokeStyle: themeColour('page'), lineWidth: 5 * pixel }).stroke();
  Object.assign(context, { strokeStyle: themeColour('mark'), lineWidth: 2.5 * pixel }).stroke();
}

/** @typedef {{draws: number[], box: Box, image: HTMLCanvasElement}} Lit */

class Plan {
  /**
   * @param {string} id
   * @param {Level} level
   * @param {Uint32Array} pixels
   * @param {Viewport} viewport
   * @param {(gesture: Gesture, choice: Choice | null) => void} point
   */
  constructor(id, level, pixels, viewport, point) {
    this.level = level;
    this.pixels = pixels;
    this.projection = viewport.projection;
    const palette = new Uint32Array(level.draws.length + 1);
    level.draws.forEach((_, draw) => {
      const [red, green, blue] = colourOf(draw);
      palette[draw + 1] = rgba(red, green, blue, 255);
    });
    this.palette = palette;
    this.whole = this.cutOut([0, 0, this.projection.width, this.projection.height], palette);
    /** @type {string | null} */
    this.material = null;
    /** @type {number[]} */
    this.outlined = [];
    /** @type {Box[]} */
    this.marked = [];
    /** @type {Lit | null} */
    this.lit = null;
    /** @type {LevelMap} */
    this.map = new LevelMap(id, viewport, (context, pixel) => this.paint(context, pixel),
      (gesture, at) => point(gesture, at && this.pick(at)));
  }

  /** @param {Uint32Array} pixels of another storey */
  cutAt(pixels) {
    this.pixels = pixels;
    this.only(this.material);
    this.light(this.lit?.draws ?? null);
  }

  /** @type {(draw: number) => boolean} */
  shows = (draw) => this.pixels.some((pixel) => pixel >>> 8 === draw + 1);

  /** @param {Box[]} boxes of the objects to draw a ring around */
  mark(boxes) {
    this.marked = boxes;
    this.map.repaint();
  }

  /** @type {(at: number[]) => Choice | null} */
  pick([x, y]) {
    const { width, height } = this.projection;
    const owner = x >= 0 && y >= 0 && x < width && y < height
      ? this.pixels[Math.floor(y) * width + Math.floor(x)] >>> 8
      : 0;
    return owner > 0 ? { level: this.level, draw: owner - 1 } : null;
  }

  /**
   * @param {Box} box in whole pixels within the projection
   * @param {Uint32Array} palette is 0 for the draws to leave out
   * @returns {HTMLCanvasElement}
   */
  cutOut([left, top, right, bottom], palette) {
    const { pixels } = this, { width } = this.projection;
    return picture(right - left, bottom - top, (out) => {
      for (let y = top, i = 0; y < bottom; y++) {
        for (let x = left; x < right; x++, i++) {
          const pixel = pixels[y * width + x], colour = palette[pixel >>> 8], light = pixel & 255;
          if (colour === 0) continue;
          const red = colour & 255, green = colour >> 8 & 255, blue = colour >> 16 & 255;
          out[i] = rgba(red * light >> 8, green * light >> 8, blue * light >> 8, 255);
        }
      }
    });
  }

  /**
   * Where materials interleave, their batches lie over each other, and show well only one material at a time.
   * @param {string | null} material the one to show in colour, or null for all
   */
  only(material) {
    const { draws } = this.level, grey = rgba(52, 60, 76, 255), most = 300;
    this.material = material;
    const chosen = draws.map((draw) => material === null || materialOf(this.level, draw) === material);
    this.whole = this.cutOut([0, 0, this.projection.width, this.projection.height],
      this.palette.map((colour, owner) => (owner === 0 || chosen[owner - 1] ? colour : grey)));
    this.outlined = [...draws.keys()].filter((draw) => material !== null && chosen[draw]);
    if (this.outlined.length > most) this.outlined = [];
    this.map.repaint();
  }

  /** @param {number[] | null} draws to light up while the rest is dimmed */
  light(draws) {
    this.lit = null;
    if (draws?.length) {
      const { width, height } = this.projection, palette = new Uint32Array(this.palette.length);
      let [left, top, right, bottom] = [width - 1, height - 1, 0, 0];
      for (const draw of draws) {
        const { box } = this.level.draws[draw];
        palette[draw + 1] = this.palette[draw + 1];
        [left, top] = [Math.min(left, box[0]), Math.min(top, box[1])];
        [right, bottom] = [Math.max(right, box[2]), Math.max(bottom, box[3])];
      }
      [left, top] = [Math.max(Math.floor(left), 0), Math.max(Math.floor(top), 0)];
      right = Math.min(Math.max(Math.ceil(right), left + 1), width);
      bottom = Math.min(Math.max(Math.ceil(bottom), top + 1), height);
      /** @type {Box} */
      const box = [left, top, right, bottom];
      this.lit = { draws, box, image: this.cutOut(box, palette) };
    }
    this.map.repaint();
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} pixel
   */
  paint(context, pixel) {
    context.globalAlpha = this.lit ? 0.6 : 1;
    this.map.backdrop(context, this.whole);
    for (const draw of this.outlined) this.outline(context, draw, `rgb(${colourOf(draw)})`, pixel);
    context.globalAlpha = 1;
    if (this.lit) this.paintLit(context, this.lit, pixel);
    for (const box of this.marked.slice(0, 2000)) paintRing(context, box, pixel);
  }

  /** @type {(context: CanvasRenderingContext2D, lit: Lit, pixel: number) => void} */
  paintLit(context, { draws, box, image }, pixel) {
    context.imageSmoothingQuality = 'medium';
    context.drawImage(image, box[0], box[1]);
    // Outlines show what lies under a roof too.
    const width = pixel * (draws.length === 1 ? 1.5 : 0.6);
    for (const draw of draws.slice(0, 2000)) this.outline(context, draw, '#fff', width);
  }

  /** @type {(context: CanvasRenderingContext2D, draw: number, colour: string, width: number) => void} */
  outline(context, draw, colour, width) {
    const [left, top, right, bottom] = this.level.draws[draw].box;
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.strokeRect(left - width, top - width, right - left + 2 * width, bottom - top + 2 * width);
  }
}
