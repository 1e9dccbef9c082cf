import { loadLevel } from '/loaders/babylon.js';
import { loadBabylonLevels } from '/runtime/levels.js';
import { DRACO, expose, ROWS, TOWARDS_SUN } from './viewer.js';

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

/** The loader leaves state in a scene, such as its pass for transmission, so each file gets a new one. */
function createStage() {
  const scene = new BABYLON.Scene(engine);
  scene.clearColor.set(0, 0, 0, 1);
  new BABYLON.HemisphericLight('sky', fromGLTF(TOWARDS_SUN), scene).groundColor.set(0.1, 0.1, 0.1);
  const camera = new BABYLON.TargetCamera('camera', BABYLON.Vector3.Zero(), scene);
  return { scene, camera, instrumentation: new BABYLON.SceneInstrumentation(scene) };
}

let stage = createStage();

expose({
  gl: canvas.getContext('webgl2'),

  async load(url, withLevels) {
    stage.scene.dispose();
    stage = createStage();
    viewer.levels = withLevels ? await loadBabylonLevels(BABYLON, url, stage.scene) : undefined;
    if (!withLevels) await loadLevel(url, stage.scene);
    stage.scene.stopAllAnimations();
    await stage.scene.whenReadyAsync(true);
  },

  switchLevels: () => viewer.levels?.update(stage.camera, ROWS),

  resize: (width, height) => engine.setSize(width, height),

  draw({ position, forward, up, fov, aspect, near, far }) {
    const { scene, camera } = stage;
    camera.freezeProjectionMatrix(BABYLON.Matrix.PerspectiveFovLH(BABYLON.Tools.ToRadians(fov), aspect, near, far));
    camera.position = fromGLTF(position);
    camera.rotationQuaternion = BABYLON.Quaternion.FromRotationMatrix(
      BABYLON.Matrix.LookAtLH(BABYLON.Vector3.Zero(), fromGLTF(forward), fromGLTF(up)).transpose(),
    );
    camera.getViewMatrix(true);
    viewer.switchLevels();
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  },

  counters: () => ({ Draws: stage.instrumentation.drawCallsCounter.current }),
});
