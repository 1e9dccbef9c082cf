import * as pc from 'playcanvas';

import { loadLevel } from '/loaders/playcanvas.js';
import { loadPlayCanvasLevels } from '/runtime/levels.js';
import { BASIS, DRACO, expose, ROWS, TOWARDS_SUN } from './viewer.js';

pc.dracoInitialize({ jsUrl: DRACO.script, wasmUrl: DRACO.wasm, numWorkers: 1, lazyInit: true });
pc.basisInitialize({ glueUrl: BASIS.script, wasmUrl: BASIS.wasm, numWorkers: 1, lazyInit: true });

const graphicsDeviceOptions = { preserveDrawingBuffer: true, antialias: false, alpha: false };
const app = new pc.Application(document.querySelector('canvas'), { graphicsDeviceOptions });
app.scene.ambientLight.set(0.5, 0.5, 0.5);

const camera = new pc.Entity();
camera.addComponent('camera', { clearColor: pc.Color.BLACK, aspectRatioMode: pc.ASPECT_MANUAL });
camera.camera.requestSceneColorMap(true); // for transmissive materials
const sun = new pc.Entity();
sun.addComponent('light', { type: 'directional', intensity: 0.7 });
sun.setRotation(new pc.Quat().setFromDirections(pc.Vec3.UP, new pc.Vec3(TOWARDS_SUN).normalize()));
app.root.addChild(camera);
app.root.addChild(sun);

/** @type {pc.Entity | undefined} */
let level;

expose({
  gl: app.graphicsDevice.gl,

  async load(url, withLevels) {
    level?.destroy();
    for (const asset of app.assets.filter(({ type }) => type === 'container')) {
      app.assets.remove(asset);
      asset.unload();
    }
    viewer.levels = withLevels ? await loadPlayCanvasLevels(pc, url, app) : undefined;
    level = viewer.levels?.root ?? (await loadLevel(url, app));
  },

  switchLevels: () => viewer.levels?.update(camera.camera, ROWS),

  resize: (width, height) => app.graphicsDevice.setResolution(width, height),

  draw({ position, forward, up, fov, aspect, near, far }) {
    Object.assign(camera.camera, { fov, aspectRatio: aspect, nearClip: near, farClip: far });
    camera.setPosition(...position);
    camera.lookAt(new pc.Vec3(forward).add(camera.getPosition()), new pc.Vec3(up));
    viewer.switchLevels();
    app.update(0);
    app.render();
  },
});
