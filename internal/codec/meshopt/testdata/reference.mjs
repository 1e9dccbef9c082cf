// Runs the npm package meshoptimizer on the jobs that reference_test.go sends as JSON.
import fs from 'node:fs';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';

/**
 * @typedef {object} Job
 * @property {string} mode
 * @property {string} [filter]
 * @property {number} count
 * @property {number} byteStride
 * @property {number} [version]
 * @property {number} [bits] the filter's precision
 * @property {string} [source] base64 to compress: elements, or floats for a filter
 * @property {string} [compressed] base64 to decode, where there is no source
 */

/** @param {Job} job @returns {Uint8Array} */
function compress({ mode, filter, count, byteStride, version = 0, bits, source }) {
  let data = new Uint8Array(Buffer.from(source, 'base64'));
  const pack = { OCTAHEDRAL: 'encodeFilterOct', QUATERNION: 'encodeFilterQuat', EXPONENTIAL: 'encodeFilterExp', COLOR: 'encodeFilterColor' }[filter];
  if (pack) data = MeshoptEncoder[pack](new Float32Array(data.buffer), count, byteStride, bits);
  // Only level 3 tries every channel mode.
  if (mode === 'ATTRIBUTES') return MeshoptEncoder.encodeVertexBufferLevel(data, count, byteStride, 3, version);
  return MeshoptEncoder.encodeGltfBuffer(data, count, byteStride, mode);
}

await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
/** @type {Job[]} */
const jobs = JSON.parse(fs.readFileSync(0, 'utf8'));
console.log(JSON.stringify(jobs.map((job) => {
  const compressed = Buffer.from(job.source ? compress(job) : Buffer.from(job.compressed, 'base64'));
  const decoded = Buffer.alloc(job.count * job.byteStride);
  MeshoptDecoder.decodeGltfBuffer(decoded, job.count, job.byteStride, compressed, job.mode, job.filter);
  return { ...job, source: undefined, compressed: compressed.toString('base64'), decoded: decoded.toString('base64') };
})));
