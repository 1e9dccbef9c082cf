// meshlets.mjs NODE_MODULES POSITIONS INDICES: meshoptimizer's meshlets for a mesh given as two raw arrays.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const [packages, positionsFile, indicesFile] = process.argv.slice(2);
const { MeshoptClusterizer } = await import(pathToFileURL(`${packages}/meshoptimizer/meshopt_clusterizer.js`).href);
await MeshoptClusterizer.ready;

/** @type {(file: string) => ArrayBuffer} */
const bytesOf = (file) => new Uint8Array(fs.readFileSync(file)).buffer;
const positions = new Float32Array(bytesOf(positionsFile));
const indices = new Uint32Array(bytesOf(indicesFile));

let milliseconds = Infinity;
let built;
for (let run = 0; run < 5; run++) {
  const start = performance.now();
  built = MeshoptClusterizer.buildMeshlets(indices, positions, 3, 64, 124, 0);
  milliseconds = Math.min(milliseconds, performance.now() - start);
}
/** @type {{radius: number}[]} */
const bounds = MeshoptClusterizer.computeMeshletBounds(built, positions, 3);
const radius = bounds.reduce((sum, one) => sum + one.radius, 0) / bounds.length;
console.log(JSON.stringify({ milliseconds, meshlets: bounds.length, radius }));
