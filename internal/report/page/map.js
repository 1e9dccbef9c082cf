// Canvases, and those of them that show the level from above and move together.

/** A canvas that is painted at most once a frame, in CSS pixels. */
class Surface {
  /** @type {Set<Surface>} */
  static stale = new Set();

  /**
   * @param {string} id
   * @param {(context: CanvasRenderingContext2D, width: number, height: number) => void} paint
   */
  constructor(id, paint) {
    // A fresh canvas sheds the listeners of the file that was shown before.
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id).cloneNode());
    byId(id).replaceWith(this.canvas);
    this.paint = paint;
    this.repaint();
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
  }

  repaint() {
    if (Surface.stale.size === 0) requestAnimationFrame(Surface.paintStale);
    Surface.stale.add(this);
  }

  static paintStale() {
    for (const { canvas, paint } of Surface.stale) {
      const { clientWidth: width, clientHeight: height } = canvas;
      if (width === 0) continue;
      const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
      if (size.width !== canvas.width || size.height !== canvas.height) Object.assign(canvas, size);
      const context = contextOf(canvas);
      context.reset();
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
      paint(context, width, height);
    }
    Surface.stale.clear();
  }
}

/** @type {(canvas: HTMLCanvasElement) => CanvasRenderingContext2D} */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));

/**
 * @param {number} width
 * @param {number} height
 * @param {(pixels: Uint32Array) => void} fill sets pixels to values of `rgba`
 * @returns {HTMLCanvasElement}
 */
function picture(width, height, fill) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const image = new ImageData(width, height);
  fill(new Uint32Array(image.data.buffer));
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/** @type {(red: number, green: number, blue: number, alpha: number) => number} */
const rgba = (red, green, blue, alpha) => red | (green << 8) | (blue << 16) | (alpha << 24);

/** The part of the projection that all maps show. */
class Viewport {
  /**
   * @param {Projection} projection
   * @param {Uint32Array} pixels of the level to frame, which may fill less of the projection than its boxes do
   */
  constructor(projection, pixels) {
    let [left, top, right, bottom] = [projection.width, projection.height, 0, 0];
    for (let y = 0; y < projection.height; y++) {
      const row = pixels.subarray(y * projection.width, (y + 1) * projection.width), first = row.findIndex(Boolean);
      if (first < 0) continue;
      [left, right] = [Math.min(left, first), Math.max(right, row.findLastIndex(Boolean))];
      [top, bottom] = [Math.min(top, y), y];
    }
    this.projection = projection;
    this.size = [Math.abs(right - left) + 1, Math.abs(bottom - top) + 1];
    this.home = [(left + right) / 2, (top + bottom) / 2];
    this.centre = this.home;
    this.zoom = 1;
    /** @type {Map<string, LevelMap>} by the id of the canvas */
    this.maps = new Map();
  }

  /**
   * @param {number} zoom
   * @param {number[]} centre
   */
  move(zoom, [x, y]) {
    this.zoom = zoom;
    this.centre = [Math.min(Math.max(x, 0), this.projection.width), Math.min(Math.max(y, 0), this.projection.height)];
    document.body.classList.toggle('zoomed', zoom > 1);
    for (const map of this.maps.values()) map.repaint();
  }
}

/** A surface that is painted in the projection's pixels, and can be moved and zoomed by mouse, fingers and keys. */
class LevelMap extends Surface {
  /**
   * @param {string} id
   * @param {Viewport} viewport
   * @param {(context: CanvasRenderingContext2D, pixel: number) => void} paint is told the size of a screen pixel
   * @param {(gesture: Gesture, at: number[] | null) => void} point is given null when the map is left
   */
  constructor(id, viewport, paint, point) {
    super(id, (context, width, height) => {
      context.save();
      context.translate(width / 2, height / 2);
      context.scale(this.scale, this.scale);
      context.translate(-viewport.centre[0], -viewport.centre[1]);
      paint(context, 1 / this.scale);
      context.restore();
      this.paintRuler(context, height);
      if (this.canvas.matches(':focus-visible')) paintCrosshair(context, width / 2, height / 2);
    });
    this.viewport = viewport;
    /** @type {{image?: HTMLCanvasElement, placing?: string, canvas: HTMLCanvasElement}} */
    this.shrunk = { canvas: document.createElement('canvas') };
    this.point = point;
    viewport.maps.set(id, this);
    this.listenToPointers();
    this.listenToKeys();
  }

  listenToPointers() {
    const { canvas, viewport } = this, clickSlack = 6;
    /** @type {Map<number, number[]>} where each pointer that is down was last */
    const down = new Map();
    let travelled = 0;
    /** @type {(event: MouseEvent) => number[]} */
    const offset = (event) => [event.offsetX, event.offsetY];
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      travelled = down.size === 0 ? 0 : Infinity;
      down.set(event.pointerId, offset(event));
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const from = down.get(event.pointerId), to = offset(event);
      if (!from) return this.point(gestureOf(event, false), this.locate(to));
      const other = [...down.values()].find((at) => at !== from);
      down.set(event.pointerId, to);
      travelled += distance(from, to);
      if (other) this.zoomAt(other, distance(other, to) / Math.max(distance(other, from), 1));
      else this.pan(from[0] - to[0], from[1] - to[1]);
    };
    canvas.onpointerup = (event) => {
      const wasDown = down.delete(event.pointerId);
      if (wasDown && travelled < clickSlack) this.point(gestureOf(event, true), this.locate(offset(event)));
    };
    canvas.onpointercancel = (event) => { down.delete(event.pointerId); };
    canvas.onpointerleave = (event) => {
      if (event.pointerType !== 'touch') this.point(PASSING, null);
    };
    // One finger may scroll the page, and the browser would take two for the same.
    canvas.addEventListener('touchmove', (event) => {
      if (event.touches.length > 1 && event.cancelable) event.preventDefault();
    }, { passive: false });
    canvas.ondblclick = (event) => this.zoomAt(offset(event), viewport.zoom < 8 ? 3 : 0);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a bare wheel scrolls the page
      event.preventDefault();
      this.zoomAt(offset(event), 1.5 ** -Math.min(Math.max(event.deltaY / 30, -1), 1));
    };
  }

  /** The keys move the map under a crosshair in its middle. */
  listenToKeys() {
    const { canvas } = this;
    canvas.onfocus = () => this.repaint();
    canvas.onblur = () => {
      this.point(PASSING, null);
      this.repaint();
    };
    canvas.onkeydown = (event) => {
      const middle = [canvas.clientWidth / 2, canvas.clientHeight / 2], step = event.shiftKey ? 2 : 16;
      const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      const factor = { '+': 1.5, '=': 1.5, '-': 1 / 1.5, 0: 0 }[event.key];
      const holds = event.key === 'Enter' || event.key === ' ';
      if (event.ctrlKey || event.metaKey || event.altKey || (!direction && factor === undefined && !holds)) return;
      event.preventDefault();
      if (direction) this.pan(step * direction[0], step * direction[1]);
      if (factor !== undefined) this.zoomAt(middle, factor);
      this.point(gestureAt(canvas, middle, holds), this.locate(middle));
    };
  }

  /**
   * Draws a picture of the whole projection. Shrinking one is slow, so that is done only when the map has moved.
   * @param {CanvasRenderingContext2D} context
   * @param {HTMLCanvasElement} image
   */
  backdrop(context, image) {
    const { width, height } = this.canvas, { shrunk } = this;
    const transform = context.getTransform(), placing = `${width} ${height} ${transform}`;
    if (shrunk.image !== image || shrunk.placing !== placing) {
      const offscreen = contextOf(Object.assign(shrunk.canvas, { width, height }));
      offscreen.setTransform(transform);
      offscreen.imageSmoothingQuality = 'medium';
      offscreen.drawImage(image, 0, 0);
      Object.assign(shrunk, { image, placing });
    }
    context.resetTransform();
    context.drawImage(shrunk.canvas, 0, 0);
    context.setTransform(transform);
  }

  /** @returns {number} screen pixels for each of the projection's */
  get scale() {
    const { size, zoom } = this.viewport, margin = 44;
    return zoom * Math.min((this.canvas.clientWidth - margin) / size[0], (this.canvas.clientHeight - margin) / size[1]);
  }

  /** @type {(onCanvas: number[]) => number[]} */
  locate = ([x, y]) => [
    this.viewport.centre[0] + (x - this.canvas.clientWidth / 2) / this.scale,
    this.viewport.centre[1] + (y - this.canvas.clientHeight / 2) / this.scale,
  ];

  /** @type {(right: number, down: number) => void} in screen pixels */
  pan(right, down) {
    const { zoom, centre: [x, y] } = this.viewport;
    this.viewport.move(zoom, [x + right / this.scale, y + down / this.scale]);
  }

  /**
   * @param {number[]} onCanvas the point that stays in place
   * @param {number} factor
   */
  zoomAt(onCanvas, factor) {
    const { zoom, centre, home } = this.viewport, next = Math.min(Math.max(zoom * factor, 1), 27);
    const held = this.locate(onCanvas).map((at, axis) => at + (centre[axis] - at) * zoom / next);
    this.viewport.move(next, next > 1 ? held : home);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   */
  paintRuler(context, height) {
    const perUnit = this.scale * this.viewport.projection.scale, room = 90 / perUnit;
    const decade = 10 ** Math.floor(Math.log10(room));
    const units = decade * ([5, 2].find((step) => step * decade <= room) ?? 1);
    context.fillStyle = themeColour('dim');
    context.fillRect(14, height - 12, units * perUnit, 2);
    context.fillText(`${short(units)} unit${units === 1 ? '' : 's'}`, 20 + units * perUnit, height - 7);
  }
}

/** @type {(a: number[], b: number[]) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(context: CanvasRenderingContext2D, x: number, y: number) => void} */
function paintCrosshair(context, x, y) {
  const arm = 9;
  stroke(context, [[x - arm, y], [x + arm, y]], '#fff');
  stroke(context, [[x, y - arm], [x, y + arm]], '#fff');
}
