import * as THREE from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';

/**
 * @typedef {[number, number, number]} Vec3
 * @typedef {{position: Vec3, forward: Vec3, up: Vec3, fov: number, aspect: number, near: number, far: number}} View
 */

const HEIGHT = 270;
const UNLIMITED = 1e12;

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
document.body.append(renderer.domElement);
const loader = new GLTFLoader()
  .setMeshoptDecoder(MeshoptDecoder)
  .setDRACOLoader(new DRACOLoader())
  .setKTX2Loader(new KTX2Loader().detectSupport(renderer));

const camera = new THREE.PerspectiveCamera();
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 3, 2);
const scene = new THREE.Scene().add(sun, new THREE.AmbientLight(0xffffff, 1));

/** @param {View} view */
function draw(view) {
  Object.assign(camera, { fov: view.fov, aspect: view.aspect, near: view.near, far: view.far || UNLIMITED });
  camera.updateProjectionMatrix();
  camera.position.fromArray(view.position);
  camera.up.fromArray(view.up);
  camera.lookAt(new THREE.Vector3(...view.forward).add(camera.position));
  renderer.render(scene, camera);
}

const viewer = {
  renderer,
  scene,
  camera,
  /** @type {import('three/addons/loaders/GLTFLoader.js').GLTF | undefined} */
  gltf: undefined,

  /** @param {string} url */
  async load(url) {
    viewer.gltf?.scene.removeFromParent();
    viewer.gltf = await loader.loadAsync(url);
    scene.add(viewer.gltf.scene);
  },

  /** @returns {View} */
  overview() {
    const { center, radius } = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
    const back = new THREE.Vector3(0.8, 1, 1.4).multiplyScalar(radius);
    return {
      position: center.add(back).toArray(), forward: back.negate().toArray(), up: [0, 1, 0],
      fov: 60, aspect: 16 / 9, near: radius / 10, far: radius * 4,
    };
  },

  /**
   * three.js counts a draw as it hands it to WebGL, so WebGL need not carry it out.
   * @param {View[]} views
   * @returns {{Draws: number, Triangles: number}[]}
   */
  count(views) {
    const gl = renderer.getContext();
    const calls = ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced'];
    for (const call of calls) Reflect.set(gl, call, () => {});
    const loads = views.map((view) => {
      draw(view);
      return { Draws: renderer.info.render.calls, Triangles: renderer.info.render.triangles };
    });
    for (const call of calls) Reflect.deleteProperty(gl, call);
    return loads;
  },

  /**
   * @param {View} view
   * @returns {string} a PNG file in base64
   */
  render(view) {
    renderer.setSize(Math.round(HEIGHT * view.aspect), HEIGHT);
    draw(view);
    return renderer.domElement.toDataURL().split(',')[1];
  },
};
Object.assign(globalThis, { viewer });
