// Culls and picks the objects of `scenebatch batch --culling range --map` in three.js.
// It imports nothing. docs/map.md describes the map.

/**
 * @typedef {{node: number, primitive: number, name: string}} Source a primitive on a node of the source file
 * @typedef {{min: number[], max: number[]}} Box
 * @typedef {Source & Box & {first: number, count: number}} MapRange
 * @typedef {{mesh: number, primitive: number, name: string, ranges: MapRange[]}} MapBatch
 * @typedef {{node: number, name: string, instances: Source[]}} MapInstances
 * @typedef {{version: number, batches: MapBatch[], instanced?: MapInstances[]}} LevelMap
 */

const AXES = [0, 1, 2];

/** @type {(source: Source | undefined) => string | undefined} an unnamed object goes by its number in the source */
const nameOf = (source) => source && (source.name || `node ${source.node}`);

/**
 * Tells whether ranges cover a geometry, each with its triangles inside its box. Culling by any others hides things.
 * @param {MapRange[]} ranges
 * @param {import('three').BufferGeometry} geometry
 * @returns {boolean}
 */
function describes(ranges, { index, attributes: { position }, boundingBox }) {
  const last = ranges.at(-1);
  if (!last || last.first + last.count !== (index ?? position).count) return false;
  const rounding = 1e-4 * (boundingBox?.min.distanceTo(boundingBox.max) ?? 0);
  return ranges.every(({ first, count, min, max }) => AXES.every((axis) => {
    for (let i = first; i < first + count; i++) {
      const at = position.getComponent(index?.getX(i) ?? i, axis);
      if (at < min[axis] - rounding || at > max[axis] + rounding) return false;
    }
    return true;
  }));
}

/**
 * Returns a test of whether a box is on the inner side of all six planes of a frustum.
 * @param {number[]} m the matrix from the space of the boxes to clip space, by columns
 * @returns {(box: Box) => boolean}
 */
function inFrustum(m) {
  const planes = AXES.flatMap((row) => [-1, 1].map((sign) => [0, 4, 8, 12].map((i) => m[i + 3] + sign * m[i + row])));
  return ({ min, max }) => {
    for (const plane of planes) {
      const x = plane[0], y = plane[1], z = plane[2];
      const farthest = x * (x > 0 ? max : min)[0] + y * (y > 0 ? max : min)[1] + z * (z > 0 ? max : min)[2];
      if (farthest + plane[3] < 0) return false;
    }
    return true;
  };
}

/**
 * Returns a test of whether a ray meets a box.
 * @param {import('three').Ray} ray
 * @returns {(box: Box) => boolean}
 */
function onRay(ray) {
  const origin = ray.origin.toArray(), direction = ray.direction.toArray();
  return ({ min, max }) => {
    let entry = 0, exit = Infinity;
    for (const axis of AXES) {
      const a = (min[axis] - origin[axis]) / direction[axis], b = (max[axis] - origin[axis]) / direction[axis];
      // A ray that runs along a face gives NaN, which narrows nothing.
      if (Math.min(a, b) > entry) entry = Math.min(a, b);
      if (Math.max(a, b) < exit) exit = Math.max(a, b);
    }
    return entry <= exit;
  };
}

/** A merged mesh whose objects are drawn or left out one by one. */
class Batch {
  /**
   * @param {import('three').Mesh} mesh
   * @param {MapRange[]} ranges
   */
  constructor(mesh, ranges) {
    this.mesh = mesh;
    this.ranges = ranges;
    const { boundingBox } = mesh.geometry;
    this.box = boundingBox && { min: boundingBox.min.toArray(), max: boundingBox.max.toArray() };
    mesh.material = [mesh.material].flat(); // only then does three.js draw a geometry's groups
    this.select(() => true);
  }

  /**
   * Makes one group, and so one draw, of each run of ranges that pass a test.
   * @param {(box: Box) => boolean} test in the space of the mesh
   */
  select(test) {
    const { geometry } = this.mesh;
    geometry.clearGroups();
    if (this.box && !test(this.box)) return;
    for (const range of this.ranges) {
      if (!test(range)) continue;
      const run = geometry.groups.at(-1);
      if (run && run.start + run.count === range.first) run.count += range.count;
      else geometry.addGroup(range.first, range.count, 0);
    }
  }

  /**
   * @param {number} triangle its place in the batch
   * @returns {MapRange | undefined}
   */
  byRange(triangle) {
    return this.ranges.find(({ first, count }) => 3 * triangle < first + count);
  }

  /**
   * Needs --ids. Unlike byRange, this holds after triangles have been reordered, and a shader can do the same.
   * @param {number} vertex
   * @returns {MapRange | undefined}
   */
  byId(vertex) {
    const ids = this.mesh.geometry.getAttribute('_feature_id_0');
    return ids && this.ranges[ids.getX(vertex)];
  }
}

/** A loaded file and its map. */
export class Level {
  /** @type {Map<import('three').Object3D, Batch>} */
  batches = new Map();
  /** @type {Map<import('three').Object3D, Source[]>} */
  instances = new Map();

  /**
   * Throws, and leaves the file as it was, if the map was written with another file.
   * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
   * @param {LevelMap} map
   */
  constructor(gltf, map) {
    if (map.version !== 1) throw new Error(`the map is version ${map.version}, and this code reads version 1`);
    const { json, associations } = gltf.parser, groups = map.instanced ?? [];
    /** @type {(name: string, matches: boolean) => void} */
    const check = (name, matches) => {
      if (!matches) throw new Error(`the map is from another run: ${name} is not as it says`);
    };
    for (const { mesh, name } of map.batches) check(name, json.meshes?.[mesh]?.name === name);
    for (const { node, name, instances } of groups) {
      const [accessor] = Object.values(json.nodes?.[node]?.extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
      check(name, json.accessors?.[accessor]?.count === instances.length && json.nodes[node].name === name);
    }
    const batches = new Map(map.batches.map((batch) => [`${batch.mesh}/${batch.primitive}`, batch]));
    const instances = new Map(groups.map((group) => [group.node, group.instances]));
    /** @type {Map<import('three').Mesh, MapRange[]>} */
    const merged = new Map();
    this.root = gltf.scene;
    this.associations = associations;
    this.root.traverse((object) => {
      const { nodes = -1, meshes, primitives } = associations.get(object) ?? {};
      const mesh = /** @type {import('three').Mesh} */ (object);
      const batch = batches.get(`${meshes}/${primitives}`), placed = instances.get(nodes);
      if (placed) this.instances.set(object, placed);
      if (!batch || !mesh.isMesh) return;
      check(batch.name, describes(batch.ranges, mesh.geometry));
      merged.set(mesh, batch.ranges);
    });
    for (const [mesh, ranges] of merged) this.batches.set(mesh, new Batch(mesh, ranges));
  }

  /**
   * Call this before each frame. What it leaves out casts no shadow either.
   * @param {import('three').Camera} camera
   */
  cull(camera) {
    camera.updateMatrixWorld();
    this.root.updateMatrixWorld();
    for (const batch of this.batches.values()) {
      const toClip = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
      batch.select(inFrustum(toClip.multiply(batch.mesh.matrixWorld).elements));
    }
  }

  /**
   * Returns the name of the nearest object along a ray. It tests only the
   * triangles of objects whose boxes the ray meets, so cull again before drawing.
   * @param {import('three').Raycaster} raycaster
   * @returns {string | undefined}
   */
  pick(raycaster) {
    for (const batch of this.batches.values()) {
      batch.select(onRay(raycaster.ray.clone().applyMatrix4(batch.mesh.matrixWorld.clone().invert())));
    }
    const [hit] = raycaster.intersectObject(this.root);
    if (!hit) return undefined;
    const { object, face, faceIndex, instanceId } = hit, batch = this.batches.get(object);
    if (batch && face) return nameOf(batch.byId(face.a) ?? batch.byRange(faceIndex ?? 0));
    return nameOf(this.instances.get(object)?.[instanceId ?? 0]) ?? this.nameOfNode(object);
  }

  /**
   * The map does not list what was left alone, so the number of an unnamed node is the loaded file's.
   * @param {import('three').Object3D} object a node, or the child that the loader makes for one of its primitives
   * @returns {string | undefined}
   */
  nameOfNode(object) {
    const node = this.associations.get(object)?.nodes;
    if (node === undefined) return object.parent ? this.nameOfNode(object.parent) : undefined;
    return object.userData.name || `node ${node} of the batched file`;
  }
}
