// levels.mjs NODE_MODULES FILE.glb: the milliseconds that runtime/levels.js takes for a frame, on a flight through a
// level. The nodes are those of three.js, without their meshes.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const [packages, file] = process.argv.slice(2);
const THREE = await import(pathToFileURL(`${packages}/three/build/three.module.js`).href);
// Node would not take a file named .js for a module.
const script = fs.readFileSync('runtime/levels.js', 'base64');
const { addThreeLevels } = await import(`data:text/javascript;base64,${script}`);

const glb = fs.readFileSync(file);
const json = JSON.parse(glb.toString('utf8', 20, 20 + glb.readUInt32LE(12)));
const objects = json.nodes.map(({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) => {
  const object = new THREE.Object3D();
  object.position.fromArray(translation);
  object.quaternion.fromArray(rotation);
  object.scale.fromArray(scale);
  if (matrix) object.applyMatrix4(new THREE.Matrix4().fromArray(matrix));
  return object;
});
const scene = new THREE.Group();
for (const root of json.scenes[0].nodes) scene.add(objects[root]);
json.nodes.forEach(({ children = [] }, i) => children.forEach((child) => objects[i].add(objects[child])));
const levels = await addThreeLevels({ scene, parser: { json, getDependency: (_, i) => objects[i] } });

const boxes = json.nodes.flatMap(({ extras }, i) => {
  const box = extras?.scenebatch?.box;
  return box ? new THREE.Box3().setFromArray(box).applyMatrix4(objects[i].parent.matrixWorld) : [];
});
const bounds = boxes.reduce((all, box) => all.union(box), new THREE.Box3());
const size = bounds.getSize(new THREE.Vector3()), camera = new THREE.PerspectiveCamera(60);

const FRAMES = 6000;
const times = Float64Array.from({ length: FRAMES }, (_, frame) => {
  // It crosses the level ten times, and rises from the street to above the roofs.
  const angle = 2 * Math.PI * frame / FRAMES;
  camera.position.set(0.5 + Math.sin(2 * angle) / 2, 0.3 + 3 * Math.sin(angle) ** 4, 0.5 + Math.sin(3 * angle) / 2);
  camera.position.multiply(size).add(bounds.min);
  const start = performance.now();
  levels.update(camera, 1080);
  return performance.now() - start;
}).sort();
console.log(JSON.stringify({ owners: boxes.length, median: times[FRAMES / 2], slow: times[0.99 * FRAMES] }));
