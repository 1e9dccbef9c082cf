import * as THREE from 'three';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';

import { createLoader } from '/loaders/three.js';
import { addThreeLevels } from '/runtime/levels.js';
import { expose, ROWS, TOWARDS_SUN } from './viewer.js';

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
document.body.append(renderer.domElement);
const loader = createLoader(renderer).setDRACOLoader(new DRACOLoader());

const camera = new THREE.PerspectiveCamera();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.fromArray(TOWARDS_SUN);
const scene = new THREE.Scene().add(sun, new THREE.AmbientLight(0xffffff, 1));

const viewer = {
  renderer,
  scene,
  camera,
  /** @type {import('three/addons/loaders/GLTFLoader.js').GLTF | undefined} */
  gltf: undefined,
  gl: renderer.getContext(),

  /** @param {string} url @param {boolean} [withLevels] */
  async load(url, withLevels) {
    viewer.gltf?.scene.removeFromParent();
    viewer.gltf = await loader.loadAsync(url);
    scene.add(viewer.gltf.scene);
    viewer.levels = withLevels ? await addThreeLevels(viewer.gltf) : undefined;
  },

  switchLevels: () => viewer.levels?.update(camera, ROWS),

  /** @param {number} width @param {number} height */
  resize: (width, height) => renderer.setSize(width, height),

  /** @param {import('./viewer.js').View} view */
  draw({ position, forward, up, fov, aspect, near, far }) {
    Object.assign(camera, { fov, aspect, near, far });
    camera.updateProjectionMatrix();
    camera.position.fromArray(position);
    camera.up.fromArray(up);
    camera.lookAt(new THREE.Vector3(...forward).add(camera.position));
    viewer.switchLevels();
    renderer.render(scene, camera);
  },

  counters: () => ({ Draws: renderer.info.render.calls, Triangles: renderer.info.render.triangles }),
};
expose(viewer);
