import { loadLevel } from '/loaders/babylon.js';
import { DRACO, expose, TOWARDS_SUN } from './viewer.js';

BABYLON.DracoDecoder.DefaultConfiguration = { wasmUrl: DRACO.script, wasmBinaryUrl: DRACO.wasm, numWorkers: 0 };
BABYLON.Effect.PersistentMode = true; // the next file reuses the shaders

const canvas = document.querySelector('canvas');
const engine = new BABYLON.Engine(canvas, false, { preserveDrawingBuffer: true, alpha: false });
engine.getCaps().parallelShaderCompile = undefined; // or a frame leaves out what is not compiled yet

/**
 * A scene is left-handed by default, and the loader mirrors x to fit it.
 * @param {import('./viewer.js').Vec3} vector
 */
const fromGLTF = ([x, y, z]) => new BABYLON.Vector3(-x, y, z);

const scene = new BABYLON.Scene(engine);
scene.clearColor.set(0, 0, 0, 1);
const instrumentation = new BABYLON.SceneInstrumentation(scene);
const camera = new BABYLON.TargetCamera('camera', BABYLON.Vector3.Zero(), scene);
const sky = new BABYLON.HemisphericLight('sky', fromGLTF(TOWARDS_SUN), scene);
sky.groundColor.set(0.1, 0.1, 0.1);

/** @type {BABYLON.ISceneLoaderAsyncResult | undefined} */
let level;

expose({
  gl: canvas.getContext('webgl2'),

  async load(url) {
    level?.meshes[0].dispose(false, true); // the root, with its materials and textures
    level = await loadLevel(url, scene);
    for (const animation of level.animationGroups) animation.stop();
    await scene.whenReadyAsync(true);
  },

  resize: (width, height) => engine.setSize(width, height),

  draw({ position, forward, up, fov, aspect, near, far }) {
    camera.freezeProjectionMatrix(BABYLON.Matrix.PerspectiveFovLH(BABYLON.Tools.ToRadians(fov), aspect, near, far));
    camera.position = fromGLTF(position);
    camera.rotationQuaternion = BABYLON.Quaternion.FromRotationMatrix(
      BABYLON.Matrix.LookAtLH(BABYLON.Vector3.Zero(), fromGLTF(forward), fromGLTF(up)).transpose(),
    );
    camera.getViewMatrix(true);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  },

  counters: () => ({ Draws: instrumentation.drawCallsCounter.current }),
});
