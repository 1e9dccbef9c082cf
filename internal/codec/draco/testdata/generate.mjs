// Makes test streams with the reference encoders, and lists what the reference
// decoder reads from every stream in the folder in reference.txt.
//
//   NODE_PATH=FOLDER/node_modules node generate.mjs OUT [--sweep]
//
// It needs draco_encoder and the npm package draco3dgltf. Without --sweep it
// makes the streams that lie beside it; with it, every shape at every level.
// @ts-check
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const draco = createRequire(import.meta.url)('draco3dgltf');
const [encoding, decoding] = await Promise.all([draco.createEncoderModule(), draco.createDecoderModule()]);
const [out, sweep] = process.argv.slice(2);

/** @typedef {{position: number[], normal: number[], uv: number[]}} Corner */
/** @typedef {Corner[][]} Shape A list of triangles. */

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const turn = 2 * Math.PI;

/**
 * A grid of n by n cells, placed by a function of two numbers from 0 to 1.
 * @param {number} n
 * @param {(u: number, v: number) => number[][]} place Gives a position and a normal.
 * @returns {Shape}
 */
function grid(n, place) {
  const corner = (/** @type {number} */ i, /** @type {number} */ j) => {
    const [position, normal] = place(i / n, j / n).map((v) => v.map((x) => Math.round(x * 1e5) / 1e5 + 0));
    return { position, normal, uv: [i / n, j / n] };
  };
  return Array.from({ length: n * n }, (_, cell) => {
    const i = cell % n, j = Math.floor(cell / n);
    const [a, b, c, d] = [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)];
    return random() < 0.7 ? [[a, b, c], [a, c, d]] : [[a, b, d], [b, c, d]];
  }).flat();
}

/** @type {Record<string, (n: number) => Shape>} */
const shapes = {
  // Closed, with a handle and texture seams.
  torus: (n) => grid(n, (u, v) => {
    const [x, z, r, y] = [Math.cos(turn * u), Math.sin(turn * u), Math.cos(turn * v), Math.sin(turn * v)];
    return [[(2 + r) * x, y, (2 + r) * z], [r * x, y, r * z]];
  }),
  // Closed, with degenerate triangles at the poles and normals that point inwards.
  sphere: (n) => grid(n, (u, v) => {
    const r = Math.sin(Math.PI * v), p = [r * Math.cos(turn * u), Math.cos(Math.PI * v), r * Math.sin(turn * u)];
    return [p, p.map((x) => -x)];
  }),
  holes: (n) => grid(n, (u, v) => [[u, Math.sin(5 * u) * v, v], [u - 0.5, 0.3, v - 0.5]]).filter(() => random() < 0.85),
  // Normals and texture coordinates that jump at different edges.
  seams: (n) => shapes.torus(n).map((triangle) => {
    const normal = random() < 0.2 && [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1], [-1, 1, 0], [-1, 0, -1]][Math.floor(8 * random())];
    const mirror = random() < 0.2;
    return triangle.map((c) => ({ ...c, normal: normal || c.normal, uv: mirror ? [-c.uv[0], c.uv[1]] : c.uv }));
  }),
  parts: (n) => ['sphere', 'holes', 'seams', 'sphere'].flatMap((name, i) => shapes[name](Math.max(3, n >> 1))
    .map((triangle) => triangle.map((c) => ({ ...c, position: c.position.map((x) => x + 7 * i) })))),
  // Not a manifold: triangles among few vertices, some of them repeated or flipped.
  tangle: (n) => {
    const corners = shapes.torus(n).map((triangle) => triangle[0]).slice(0, 3 * n);
    return Array.from({ length: n * n }, () => [0, 1, 2].map(() => corners[Math.floor(random() * corners.length)]));
  },
};

/** @param {Shape} shape */
function indexed(shape) {
  /** @type {Map<string, number>} */
  const known = new Map();
  /** @type {Corner[]} */
  const corners = [];
  const indices = shape.flat().map((corner) => {
    const key = JSON.stringify(corner);
    if (!known.has(key)) known.set(key, corners.push(corner) - 1);
    return /** @type {number} */ (known.get(key));
  });
  return { corners, indices };
}

/**
 * Encodes with the command line program, by way of an OBJ file with materials.
 * @param {string} name @param {Shape} shape @param {string} flags
 */
function encodeWithProgram(name, shape, flags) {
  const { corners, indices } = indexed(shape), obj = path.join(out, 'shape.obj');
  const lines = corners.flatMap((c) => [`v ${c.position.join(' ')}`, `vn ${c.normal.join(' ')}`, `vt ${c.uv.join(' ')}`]);
  shape.forEach((_, i) => {
    if (flags.includes('--metadata') && i % 20 === 0) lines.push(`o part${i}`, `usemtl paint${i % 3}`);
    lines.push(`f ${indices.slice(3 * i, 3 * i + 3).map((v) => `${v + 1}/${v + 1}/${v + 1}`).join(' ')}`);
  });
  fs.writeFileSync(obj, lines.join('\n') + '\n');
  execFileSync('draco_encoder', ['-i', obj, '-o', path.join(out, `${name}.drc`), ...flags.split(' ')]);
  fs.rmSync(obj);
}

/**
 * Encodes with the library, adding colours and integers of every type.
 * @param {string} name @param {Shape} shape @param {number} level @param {boolean} [sequential]
 */
function encodeWithLibrary(name, shape, level, sequential) {
  const { corners, indices } = indexed(shape), { POSITION, NORMAL, TEX_COORD, COLOR, GENERIC } = encoding;
  const mesh = new encoding.Mesh(), builder = new encoding.MeshBuilder(), encoder = new encoding.Encoder();
  builder.AddFacesToMesh(mesh, shape.length, Uint32Array.from(indices));
  /** @type {[string, number, (c: Corner) => number[]][]} */
  const attributes = [
    ['Float', TEX_COORD, (c) => c.uv],
    ['Float', POSITION, (c) => c.position],
    ['Float', NORMAL, (c) => c.normal],
    ['UInt8', COLOR, (c) => [...c.position.map((x) => (x * 40) & 255), 255]],
    ['Int8', GENERIC, (c) => [Math.round(c.normal[0] * 100)]],
    ['UInt16', GENERIC, (c) => c.uv.map((x) => Math.round(Math.abs(x) * 65535))],
    ['Int16', GENERIC, (c) => [Math.round(c.position[1] * -900)]],
    ['Int32', GENERIC, (c) => [Math.round(c.position[0] * 3e4)]],
    ['UInt32', GENERIC, (c) => [c.uv[0] < 0.5 ? 7 : 70000]],
    ['Float', GENERIC, (c) => [c.position[2] / 3]],
  ];
  for (const [type, kind, value] of attributes) {
    builder[`Add${type}Attribute`](mesh, kind, corners.length, value(corners[0]).length, corners.flatMap(value));
  }
  for (const [kind, bits] of [[POSITION, 14], [NORMAL, 10], [TEX_COORD, 12]]) encoder.SetAttributeQuantization(kind, bits);
  encoder.SetSpeedOptions(10 - level, 10 - level);
  encoder.SetEncodingMethod(sequential ? encoding.MESH_SEQUENTIAL_ENCODING : encoding.MESH_EDGEBREAKER_ENCODING);
  const stream = new encoding.DracoInt8Array(), size = encoder.EncodeMeshToDracoBuffer(mesh, stream);
  if (size === 0) throw new Error(`${name} was not encoded`);
  fs.writeFileSync(path.join(out, `${name}.drc`), Int8Array.from({ length: size }, (_, i) => stream.GetValue(i)));
  for (const object of [mesh, builder, encoder, stream]) encoding.destroy(object);
}

/** Writes what the encoders do only under options that they do not expose, or for millions of vertices. */
function writeByHand() {
  const sequential = [...Buffer.from('DRACO'), 2, 2, 1, 0, 0, 0];
  const streams = {
    'coded-indices': [
      ...sequential, 2, 4, 0, // two triangles, four vertices, coded indices
      0, 4, 2 << 2 | 3, 1, 64, 1, 0, // every step takes three bits
      0b10_010_000, 0b0_000_011_0, 0b10, // then 0, +1, +1, -1, 0, +2
      1, 1, 0, 3, 3, 0, 0, 1, // one attribute: positions as 16-bit integers
      0xfe, 0, 2, // not predicted, not coded, two bytes each
      ...[0, 0, 0, 600, 0, 0, 0, 599, 0, 600, 599, 1].flatMap((n) => [n & 255, n >> 8]),
    ],
    'varint-indices': [...sequential, 1, 0x80, 0x80, 4, 1, 5, 0x80, 1, 0xff, 0xff, 3, 0],
    'long-indices': [...sequential, 1, 0x80, 0x80, 0x80, 1, 1, 5, 0, 0, 0, 0, 1, 0, 0, 0xff, 0xff, 0x1f, 0, 0, ...Array(200).fill(0)],
  };
  for (const [name, bytes] of Object.entries(streams)) fs.writeFileSync(path.join(out, `${name}.drc`), Uint8Array.from(bytes));
}

/**
 * Returns the counts of a stream, and a digest of its indices and of its attributes in the order of their IDs.
 * @param {string} file
 */
function describe(file) {
  const stream = fs.readFileSync(file), decoder = new decoding.Decoder(), mesh = new decoding.Mesh(), hash = createHash('sha256');
  const status = decoder.DecodeArrayToMesh(stream, stream.length, mesh);
  if (!status.ok()) throw new Error(`${file}: ${status.error_msg()}`);
  const take = (/** @type {number} */ size, /** @type {(size: number, at: number) => void} */ fill) => {
    const at = decoding._malloc(size);
    fill(size, at);
    hash.update(decoding.HEAPU8.subarray(at, at + size));
    decoding._free(at);
  };
  take(12 * mesh.num_faces(), (size, at) => decoder.GetTrianglesUInt32Array(mesh, size, at));
  const attributes = Array.from({ length: mesh.num_attributes() }, (_, i) => decoder.GetAttribute(mesh, i));
  for (const a of attributes.sort((a, b) => a.unique_id() - b.unique_id())) {
    hash.update(Uint8Array.of(a.unique_id(), a.data_type(), a.num_components()));
    take(mesh.num_points() * a.byte_stride(), (size, at) => decoder.GetAttributeDataArrayForAllPoints(mesh, a, a.data_type(), size, at));
  }
  const line = `${path.basename(file)} ${mesh.num_faces()} ${mesh.num_points()} ${hash.digest('hex').slice(0, 16)}\n`;
  for (const object of [mesh, decoder]) decoding.destroy(object);
  return line;
}

const bare = '--skip NORMAL --skip TEX_COORD';
fs.mkdirSync(out, { recursive: true });
if (sweep) {
  const variants = { plain: '-qp 11', bare, fine: '-qp 20 -qt 18 -qn 16', coarse: '-qp 4 -qt 3 -qn 2', floats: '-qp 0 -qt 0 -qn 0', named: '--metadata' };
  for (const [name, make] of Object.entries(shapes)) {
    for (const n of [4, 13, 40]) {
      for (let level = 0; level <= 10; level++) {
        for (const [variant, flags] of Object.entries(variants)) encodeWithProgram(`${name}-${n}-${variant}-${level}`, make(n), `-cl ${level} ${flags}`);
        encodeWithLibrary(`${name}-${n}-integers-${level}`, make(n), level, level === 0);
      }
    }
  }
  for (const level of [0, 7, 10]) encodeWithProgram(`large-${level}`, shapes.seams(260), `-cl ${level} -qp 16`);
} else {
  writeByHand();
  for (let level = 0; level <= 10; level++) encodeWithProgram(`parts-${level}`, shapes.parts(8), `-cl ${level}`);
  for (const name of ['torus', 'holes', 'tangle']) encodeWithProgram(`${name}-bare`, shapes[name](9), `-cl 10 ${bare}`);
  encodeWithProgram('tangle', shapes.tangle(7), '-cl 7');
  encodeWithProgram('valence', shapes.parts(26), '-cl 10 -qp 8 -qt 6 -qn 4');
  encodeWithProgram('valence-bare', shapes.holes(26), `-cl 7 -qp 6 ${bare}`);
  encodeWithProgram('fine', shapes.seams(5), '-cl 9 -qp 20 -qt 18 -qn 16');
  encodeWithProgram('coarse', shapes.sphere(10), '-cl 7 -qp 3 -qt 3 -qn 2');
  encodeWithProgram('floats', shapes.seams(4), '-cl 7 -qp 0 -qt 0 -qn 0');
  encodeWithProgram('metadata', shapes.torus(5), '-cl 7 --metadata');
  encodeWithProgram('sequential-wide', shapes.holes(17), `-cl 0 -qp 6 ${bare}`);
  for (const level of [0, 3, 7, 10]) encodeWithLibrary(`integers-${level}`, shapes.seams(5), level, level === 0);
}
const streams = fs.readdirSync(out).filter((name) => name.endsWith('.drc')).sort();
fs.writeFileSync(path.join(out, 'reference.txt'), streams.map((name) => describe(path.join(out, name))).join(''));
