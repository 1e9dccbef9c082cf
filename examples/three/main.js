// Shows level.glb and level.map.json, or ?level=URL&map=URL.
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Level } from '../../runtime/ranges.js';

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const [loadLabel, nameLabel, warningLabel] = document.querySelectorAll('output');

/** @returns {Promise<Level>} */
async function load() {
  const query = new URLSearchParams(location.search);
  const [gltf, map] = await Promise.all([
    new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync(query.get('level') ?? 'level.glb'),
    new THREE.FileLoader().loadAsync(query.get('map') ?? 'level.map.json'),
  ]);
  try {
    return new Level(gltf, JSON.parse(String(map)));
  } catch (error) {
    warningLabel.textContent = `Drawn without the map, because ${/** @type {Error} */ (error).message}.`;
    return new Level(gltf, { version: 1, batches: [] });
  }
}

export const level = await load().catch((error) => {
  loadLabel.textContent = `${error.message}. docs/map.md says how to make the files.`;
  throw error;
});
const renderer = new THREE.WebGLRenderer({ canvas });
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(1, 3, 2);
const scene = new THREE.Scene().add(level.root, sun, new THREE.AmbientLight(0xffffff, 1));
scene.background = new THREE.Color('lightsteelblue');

const { center, radius } = new THREE.Box3().setFromObject(level.root).getBoundingSphere(new THREE.Sphere());
export const camera = new THREE.PerspectiveCamera(60, 1, radius / 1000, radius * 10);
camera.position.set(0.2, 0.25, 0.5).multiplyScalar(radius).add(center);
export const controls = new OrbitControls(camera, canvas);
controls.target.copy(center);
controls.update();

function draw() {
  level.cull(camera);
  renderer.render(scene, camera);
  const { calls, triangles } = renderer.info.render;
  loadLabel.textContent = `${calls} draws, ${triangles} triangles`;
}

function resize() {
  renderer.setSize(innerWidth * devicePixelRatio, innerHeight * devicePixelRatio, false);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
  draw();
}

/** @param {PointerEvent} event */
function point({ clientX, clientY }) {
  const raycaster = new THREE.Raycaster();
  raycaster.setFromCamera(new THREE.Vector2(2 * clientX / innerWidth - 1, 1 - 2 * clientY / innerHeight), camera);
  nameLabel.textContent = level.pick(raycaster) ?? '';
}

controls.addEventListener('change', draw);
canvas.addEventListener('pointermove', point);
canvas.addEventListener('pointerdown', point); // a tap comes with no move
addEventListener('resize', resize);
resize();
