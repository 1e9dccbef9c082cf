// simplify.mjs NODE_MODULES FOLDER GOALS: meshoptimizer's simplifier on the raw arrays positions, normals and indices
// in a folder. GOALS is a JSON list of {triangles, error}. It writes the indices for each goal to a file that is named
// by the goal's number, and prints the least time that one took.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const [packages, folder, goalsText] = process.argv.slice(2);
const { MeshoptSimplifier } = await import(pathToFileURL(`${packages}/meshoptimizer/meshopt_simplifier.js`).href);
await MeshoptSimplifier.ready;

/** @type {(name: string) => ArrayBuffer} */
const bytesOf = (name) => new Uint8Array(fs.readFileSync(`${folder}/${name}`)).buffer;
const positions = new Float32Array(bytesOf('positions'));
const normals = new Float32Array(bytesOf('normals'));
const indices = new Uint32Array(bytesOf('indices'));
/** @type {{triangles: number, error: number}[]} */
const goals = JSON.parse(goalsText);

let milliseconds = Infinity;
goals.forEach(({ triangles, error }, i) => {
  const start = performance.now();
  // Without Permissive, it would collapse nothing across a hard edge.
  const [result] = MeshoptSimplifier.simplifyWithAttributes(
    indices, positions, 3, normals, 3, [1, 1, 1], null, 3 * triangles, error, ['Permissive']);
  milliseconds = Math.min(milliseconds, performance.now() - start);
  fs.writeFileSync(`${folder}/${i}`, result);
});
console.log(milliseconds);
