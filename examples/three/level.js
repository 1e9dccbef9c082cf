// Culling and picking for the output of `scenebatch batch --culling range --map`.
// docs/map.md describes the map.
import { Box3, Frustum, Matrix4, Ray, Vector3 } from 'three';

/**
 * @typedef {{node: number, primitive: number, name: string}} Source a primitive on a node of the source file
 * @typedef {Source & {first: number, count: number, min: number[], max: number[]}} MapRange
 * @typedef {{mesh: number, primitive: number, ranges: MapRange[]}} MapBatch
 * @typedef {{version: number, batches: MapBatch[], instanced?: {node: number, instances: Source[]}[]}} LevelMap
 */

const matrix = new Matrix4();
const frustum = new Frustum();
const ray = new Ray();

/** A merged mesh whose objects are drawn or left out one by one. */
class Batch {
  /**
   * @param {import('three').Mesh} mesh
   * @param {MapRange[]} ranges
   */
  constructor(mesh, ranges) {
    this.mesh = mesh;
    this.ranges = ranges;
    this.boxes = ranges.map(({ min, max }) => new Box3(new Vector3(...min), new Vector3(...max)));
    mesh.material = [mesh.material].flat(); // only then does three.js draw a geometry's groups
    this.select(() => true);
  }

  /**
   * Makes one group, and so one draw, of each run of ranges that pass a test.
   * @param {(box: Box3) => boolean} test in the space of the mesh
   */
  select(test) {
    const { geometry } = this.mesh;
    geometry.clearGroups();
    if (geometry.boundingBox && !test(geometry.boundingBox)) return;
    this.ranges.forEach(({ first, count }, i) => {
      if (!test(this.boxes[i])) return;
      const run = geometry.groups.at(-1);
      if (run && run.start + run.count === first) run.count += count;
      else geometry.addGroup(first, count, 0);
    });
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
   * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
   * @param {LevelMap} map
   */
  constructor(gltf, map) {
    if (map.version !== 1) throw new Error(`the map is version ${map.version}, and this code reads version 1`);
    const ranges = new Map(map.batches.map((batch) => [`${batch.mesh}/${batch.primitive}`, batch.ranges]));
    const instances = new Map(map.instanced?.map((group) => [group.node, group.instances]));
    this.root = gltf.scene;
    this.root.traverse((object) => {
      const { nodes = -1, meshes, primitives } = gltf.parser.associations.get(object) ?? {};
      const mesh = /** @type {import('three').Mesh} */ (object);
      const own = ranges.get(`${meshes}/${primitives}`), placed = instances.get(nodes);
      if (own && mesh.isMesh) this.batches.set(mesh, new Batch(mesh, own));
      if (placed) this.instances.set(object, placed);
    });
  }

  /**
   * Call this before each frame. What it leaves out casts no shadow either.
   * @param {import('three').Camera} camera
   */
  cull(camera) {
    camera.updateMatrixWorld();
    this.root.updateMatrixWorld();
    for (const batch of this.batches.values()) {
      matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).multiply(batch.mesh.matrixWorld);
      frustum.setFromProjectionMatrix(matrix);
      batch.select((box) => frustum.intersectsBox(box));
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
      ray.copy(raycaster.ray).applyMatrix4(matrix.copy(batch.mesh.matrixWorld).invert());
      batch.select((box) => ray.intersectsBox(box));
    }
    const [hit] = raycaster.intersectObject(this.root);
    if (!hit) return undefined;
    const { object, face, faceIndex, instanceId } = hit, batch = this.batches.get(object);
    if (batch && face) return (batch.byId(face.a) ?? batch.byRange(faceIndex ?? 0))?.name;
    // The loader keeps a node's name in userData, and makes a child for each of several primitives.
    return this.instances.get(object)?.[instanceId ?? 0].name ?? object.userData.name ?? object.parent?.userData.name;
  }
}
