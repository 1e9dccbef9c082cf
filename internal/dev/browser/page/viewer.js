// What the pages of all engines share: the global `viewer`, which viewer.go calls.

/**
 * @typedef {[number, number, number]} Vec3
 * @typedef {{position: Vec3, forward: Vec3, up: Vec3, fov: number, aspect: number, near: number, far: number}} View
 * @typedef {{Draws: number, Triangles: number}} Load
 * @typedef {object} Engine
 * @property {WebGL2RenderingContext} gl
 * @property {(url: string, withLevels?: boolean) => Promise<void>} load replaces what is shown
 * @property {import('/runtime/levels.js').Levels<unknown, unknown>} [levels] of what was loaded with them
 * @property {() => void} switchLevels for the last view
 * @property {(width: number, height: number) => void} resize
 * @property {(view: View) => void} draw
 * @property {() => Partial<Load>} [counters] what the engine itself counted in its last frame
 */

const HEIGHT = 270;
export const ROWS = 1080; // that levels of detail are chosen for
const UNLIMITED = 1e12;

/** @type {Vec3} */
export const TOWARDS_SUN = [1, 3, 2];

/** three.js ships builds of these decoders that other engines can use too. */
export const DRACO = {
  script: '/three/examples/jsm/libs/draco/gltf/draco_wasm_wrapper.js',
  wasm: '/three/examples/jsm/libs/draco/gltf/draco_decoder.wasm',
};
export const BASIS = {
  script: '/three/examples/jsm/libs/basis/basis_transcoder.js',
  wasm: '/three/examples/jsm/libs/basis/basis_transcoder.wasm',
};

/**
 * Counts the draws that a function hands to WebGL, and does not carry them out.
 * @param {WebGL2RenderingContext} gl
 * @param {() => void} draw
 * @returns {Load}
 */
function intercept(gl, draw) {
  const load = { Draws: 0, Triangles: 0 };
  /** @param {number} mode @param {number} elements */
  const add = (mode, elements, instances = 1) => {
    load.Draws++;
    if (mode === gl.TRIANGLES) load.Triangles += (instances * elements) / 3;
    if (mode === gl.TRIANGLE_STRIP || mode === gl.TRIANGLE_FAN) load.Triangles += instances * (elements - 2);
  };
  /** @type {Partial<WebGL2RenderingContext>} */
  const calls = {
    clear: () => {},
    drawArrays: (mode, _first, count) => add(mode, count),
    drawElements: (mode, count) => add(mode, count),
    drawArraysInstanced: (mode, _first, count, instances) => add(mode, count, instances),
    drawElementsInstanced: (mode, count, _type, _offset, instances) => add(mode, count, instances),
  };
  Object.assign(gl, calls);
  draw();
  for (const name of Object.keys(calls)) Reflect.deleteProperty(gl, name);
  return load;
}

/** @param {Engine} engine */
export function expose(engine) {
  /** @param {View} view */
  const draw = (view) => engine.draw({ ...view, far: view.far || UNLIMITED });
  /** @param {View[]} views @returns {Load[]} */
  const count = (views) => views.map((view) => ({ ...intercept(engine.gl, () => draw(view)), ...engine.counters?.() }));
  /** @param {View} view @returns {string} a PNG file in base64 */
  const render = (view) => {
    engine.resize(Math.round(HEIGHT * view.aspect), HEIGHT);
    draw(view);
    return /** @type {HTMLCanvasElement} */ (engine.gl.canvas).toDataURL().split(',')[1];
  };
  Object.assign(globalThis, { viewer: Object.assign(engine, { count, render }) });
}
