// Shows level.glb with level.map.json, or ?level=URL, or ?level=URL&map=URL.
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { addThreeLevels } from '../../runtime/levels.js';
import { Level } from '../../runtime/ranges.js';
import { createLoader } from '../loaders/three.js';

const NO_MAP = { version: 1, batches: [] };
const COLLIDER_OR_COARSE_LEVEL = /(-colonly|_collider|_LOD[1-9])$|^UCX_/;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const [loadLabel, nameLabel, warningLabel] = document.querySelectorAll('output');
const renderer = new THREE.WebGLRenderer({ canvas });

const query = new URLSearchParams(location.search);
const mapUrl = query.get('map') ?? (query.has('level') ? null : 'level.map.json');
const [gltf, map] = await Promise.all([
  createLoader(renderer).loadAsync(query.get('level') ?? 'level.glb'),
  mapUrl && new THREE.FileLoader().loadAsync(mapUrl),
]).catch((error) => {
  loadLabel.textContent = `${error.message}. docs/guide.md says how to make the files.`;
  throw error;
});

/** @returns {Level} */
function withMap() {
  try {
    return new Level(gltf, map ? JSON.parse(String(map)) : NO_MAP);
  } catch (error) {
    warningLabel.textContent = `Drawn without the map, because ${/** @type {Error} */ (error).message}.`;
    return new Level(gltf, NO_MAP);
  }
}

// three.js gives names no meaning, so hiding these is the game's job.
gltf.scene.traverse((object) => {
  if (COLLIDER_OR_COARSE_LEVEL.test(object.name)) object.visible = false;
});
export const level = withMap();
const levels = await addThreeLevels(gltf);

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
  levels.update(camera, canvas.height);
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
