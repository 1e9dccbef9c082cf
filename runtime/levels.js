// Switches the levels of detail of `scenebatch batch --lod` in three.js, Babylon.js and PlayCanvas.
// It imports nothing. docs/lod.md describes the format and the rule, and docs/engines.md the use.

/**
 * @typedef {object} GltfNode
 * @property {number} [mesh]
 * @property {number[]} [children]
 * @property {{MSFT_lod?: {ids: number[]}}} [extensions]
 * @property {{scenebatch?: {errors?: number[], box?: number[]}, scenebatchNode?: number}} [extras]
 * @typedef {{nodes?: GltfNode[], scenes?: {nodes?: number[]}[], scene?: number}} Gltf
 */

/**
 * A node that stand-ins replace from afar.
 * @typedef {object} Owner
 * @property {number[]} nodes itself, and then its stand-ins from fine to coarse; NOTHING for one that is empty
 * @property {number[]} errors of the stand-ins
 * @property {number[]} box the least and the greatest corner, in its parent's space
 * @property {number[]} siblings the list of nodes that holds it
 * @property {Owner[]} inner the nearest owners below it
 * @property {number} level which of the nodes is shown
 */

/**
 * Where a camera is, and how high its picture: `base + slope * distance` world units.
 * @typedef {{eye: {x: number, y: number, z: number}, base: number, slope: number}} Lens
 */

/**
 * What differs between engines. Matrices are 4 by 4, with the translation at 12.
 * @template Node, Camera
 * @typedef {object} Engine
 * @property {(node: Node, shown: boolean) => void} show
 * @property {(node: Node) => Node} parent
 * @property {(node: Node) => ArrayLike<number>} worldMatrix
 * @property {(camera: Camera) => Lens} lens
 */

const NOTHING = -1;

/**
 * Returns the outermost owners of the default scene, and all of them.
 * @param {Gltf} gltf
 */
function findOwners({ nodes = [], scenes, scene = 0 }) {
  /** @type {Owner[]} */
  const outermost = [], all = [];
  /** @param {number} id */
  const orNothing = (id) => (nodes[id].mesh === undefined && !nodes[id].children?.length ? NOTHING : id);
  const pending = [{ siblings: scenes?.[scene]?.nodes ?? [], found: outermost }];
  for (const { siblings, found } of pending) {
    for (const index of siblings) {
      const { children, extensions, extras } = nodes[index];
      const ids = extensions?.MSFT_lod?.ids, { errors, box } = extras?.scenebatch ?? {};
      let inner = found;
      if (ids && errors?.length === ids.length && box?.length === 6) {
        inner = [];
        const owner = { nodes: [index, ...ids.map(orNothing)], errors, box, siblings, inner, level: 0 };
        found.push(owner);
        all.push(owner);
      }
      if (children) pending.push({ siblings: children, found: inner });
    }
  }
  return { outermost, all };
}

/** @param {Owner} owner */
const standInsOf = (owner) => owner.nodes.slice(1).filter((node) => node !== NOTHING);

/**
 * Rewrites a file before an engine reads it, so that each stand-in is a plain node beside its owner.
 * @param {Gltf} gltf
 */
function placeStandIns(gltf) {
  const owners = findOwners(gltf), { nodes = [] } = gltf;
  for (const owner of owners.all) {
    delete nodes[owner.nodes[0]].extensions?.MSFT_lod;
    owner.siblings.push(...standInsOf(owner));
    for (const index of [owner.nodes[0], ...standInsOf(owner)]) {
      nodes[index].extras = { ...nodes[index].extras, scenebatchNode: index };
    }
  }
  return owners;
}

/**
 * Returns how far a point is from the world box around a box under a matrix.
 * @param {Lens['eye']} eye @param {number[]} box @param {ArrayLike<number>} m
 */
function distanceTo(eye, box, m) {
  const x = (box[0] + box[3]) / 2, y = (box[1] + box[4]) / 2, z = (box[2] + box[5]) / 2;
  let squared = 0;
  for (let axis = 0; axis < 3; axis++) {
    const a = m[axis], b = m[axis + 4], c = m[axis + 8];
    const centre = a * x + b * y + c * z + m[axis + 12];
    const half = Math.abs(a) * (box[3] - x) + Math.abs(b) * (box[4] - y) + Math.abs(c) * (box[5] - z);
    const gap = Math.abs((axis === 0 ? eye.x : axis === 1 ? eye.y : eye.z) - centre) - half;
    if (gap > 0) squared += gap * gap;
  }
  return Math.sqrt(squared);
}

/**
 * The levels of detail of one loaded file. It starts at full detail.
 * @template Node, Camera
 */
export class Levels {
  /** How many pixels a stand-in may be off by. 0 shows full detail. */
  pixelError = 1;
  /** A coarser level must be better than it needs to be by this share, so that nothing flickers at a threshold. */
  hysteresis = 0.1;

  #engine;
  #nodes;
  #outermost;

  /**
   * @param {Engine<Node, Camera>} engine
   * @param {Node} root
   * @param {Map<number, Node>} nodes the engine's owners and stand-ins, by their index in the file
   * @param {{outermost: Owner[], all: Owner[]}} owners
   */
  constructor(engine, root, nodes, { outermost, all }) {
    /** All that the file shows lies below this node, which may be moved, turned and scaled evenly. */
    this.root = root;
    this.#engine = engine;
    this.#nodes = nodes;
    this.#outermost = outermost;
    for (const standIn of all.flatMap(standInsOf)) this.#show(standIn, false);
  }

  /**
   * Shows the levels that a camera needs. Call it before each frame.
   * @param {Camera} camera
   * @param {number} height of the picture, in pixels
   */
  update(camera, height) {
    const { eye, base, slope } = this.#engine.lens(camera), m = this.#engine.worldMatrix(this.root);
    const share = this.pixelError / height / Math.hypot(m[0], m[1], m[2]); // errors are in the file's units
    this.#choose(this.#outermost, { eye, base: base * share, slope: slope * share });
  }

  /** @param {Owner[]} owners @param {Lens} accepted */
  #choose(owners, accepted) {
    const engine = this.#engine;
    let parent, matrix;
    for (const owner of owners) {
      const above = engine.parent(/** @type {Node} */ (this.#nodes.get(owner.nodes[0])));
      if (!matrix || above !== parent) {
        parent = above;
        matrix = engine.worldMatrix(above);
      }
      const tolerance = accepted.base + accepted.slope * distanceTo(accepted.eye, owner.box, matrix);
      const toCoarsen = tolerance * (1 - this.hysteresis);
      let level = owner.errors.length;
      while (level > 0 && !(owner.errors[level - 1] < (level > owner.level ? toCoarsen : tolerance))) level--;
      if (level !== owner.level) {
        this.#show(owner.nodes[owner.level], false);
        this.#show(owner.nodes[level], true);
        owner.level = level;
      }
      if (level === 0) this.#choose(owner.inner, accepted);
    }
  }

  /** @param {number} index @param {boolean} shown */
  #show(index, shown) {
    const node = this.#nodes.get(index);
    if (node) this.#engine.show(node, shown);
  }
}

/**
 * All three engines' projection matrices have the vertical scale at 5, and 1 at 15 only if they are orthographic.
 * @param {Lens['eye']} eye @param {ArrayLike<number>} projection @returns {Lens}
 */
function lensOf(eye, projection) {
  const height = 2 / Math.abs(projection[5]);
  return projection[15] === 1 ? { eye, base: height, slope: 0 } : { eye, base: 0, slope: height };
}

/** @type {Engine<import('three').Object3D, import('three').Camera>} */
const three = {
  show(node, shown) {
    node.visible = shown;
  },
  parent: (node) => node.parent ?? node,
  worldMatrix: (node) => node.matrixWorld.elements,
  lens(camera) {
    camera.updateWorldMatrix(true, false);
    const m = camera.matrixWorld.elements;
    return lensOf({ x: m[12], y: m[13], z: m[14] }, camera.projectionMatrix.elements);
  },
};

/**
 * Adds its stand-ins to a file that three.js has loaded.
 * @param {import('three/addons/loaders/GLTFLoader.js').GLTF} gltf
 */
export async function addThreeLevels({ parser, scene }) {
  const owners = findOwners(parser.json);
  /** @type {Map<number, import('three').Object3D>} */
  const nodes = new Map();
  const wanted = owners.all.flatMap((owner) => [owner.nodes[0], ...standInsOf(owner)]);
  await Promise.all(wanted.map(async (index) => nodes.set(index, await parser.getDependency('node', index))));
  for (const owner of owners.all) {
    const [node, ...standIns] = [owner.nodes[0], ...standInsOf(owner)].flatMap((index) => nodes.get(index) ?? []);
    for (const standIn of standIns) node.parent?.add(standIn);
  }
  scene.updateMatrixWorld();
  return new Levels(three, scene, nodes, owners);
}

/** @type {Engine<BABYLON.Node, BABYLON.Camera>} */
const babylon = {
  show: (node, shown) => node.setEnabled(shown),
  parent: (node) => node.parent ?? node,
  worldMatrix: (node) => node.getWorldMatrix().m,
  lens(camera) {
    camera.getViewMatrix(); // which brings globalPosition up to date
    return lensOf(camera.globalPosition, camera.getProjectionMatrix().m);
  },
};

/**
 * Loads a file with its stand-ins into a scene of Babylon.js.
 * @param {Pick<typeof BABYLON, 'ImportMeshAsync'>} library
 * @param {string} url
 * @param {BABYLON.Scene} scene
 */
export async function loadBabylonLevels(library, url, scene) {
  let owners = findOwners({});
  /** @param {{json: Gltf}} file */
  const onParsed = ({ json }) => {
    owners = placeStandIns(json);
  };
  const pluginOptions = { gltf: { onParsed } };
  const { meshes, transformNodes } = await library.ImportMeshAsync(url, scene, { pluginOptions });
  /** @type {Map<number, BABYLON.Node>} */
  const nodes = new Map();
  // The primitives of a node, and its instances elsewhere, may share its metadata. They come after it.
  for (const node of [...transformNodes, ...meshes]) {
    const index = node.metadata?.gltf?.extras?.scenebatchNode;
    if (index !== undefined && !nodes.has(index)) nodes.set(index, node);
  }
  return new Levels(babylon, meshes[0], nodes, owners);
}

/** @type {Engine<import('playcanvas').GraphNode, import('playcanvas').CameraComponent>} */
const playCanvas = {
  show(node, shown) {
    node.enabled = shown;
  },
  parent: (node) => node.parent ?? node,
  worldMatrix: (node) => node.getWorldTransform().data,
  lens: (camera) => lensOf(camera.entity.getPosition(), camera.projectionMatrix.data),
};

/**
 * Loads a file with its stand-ins into an application of PlayCanvas, below its root.
 * @param {Pick<typeof import('playcanvas'), 'Asset' | 'Entity'>} library
 * @param {string} url
 * @param {import('playcanvas').AppBase} app
 */
export async function loadPlayCanvasLevels(library, url, app) {
  const TAG = 'scenebatch-node-';
  let owners = findOwners({});
  const hooks = {
    global: {
      /** @param {Gltf} gltf */
      preprocess(gltf) {
        owners = placeStandIns(gltf);
      },
    },
    node: {
      /** @param {GltfNode} source @param {import('playcanvas').GraphNode} node */
      postprocess({ extras }, node) {
        if (extras?.scenebatchNode !== undefined) node.tags.add(TAG + extras.scenebatchNode);
      },
    },
  };
  // The engine documents these options of a container, and leaves them out of its types.
  const asset = new library.Asset(url, 'container', { url }, undefined, /** @type {{}} */ (hooks));
  await new Promise((resolve, reject) => {
    asset.once('load', resolve);
    asset.once('error', reject);
    app.assets.add(asset);
    app.assets.load(asset);
  });
  const root = new library.Entity(url, app); // the engine's own may be a node of the file, with that node's scale
  root.addChild(/** @type {import('playcanvas').ContainerResource} */ (asset.resource).instantiateRenderEntity());
  /** @type {Map<number, import('playcanvas').GraphNode>} */
  const nodes = new Map();
  root.forEach((node) => {
    const tag = node.tags.list().find((name) => name.startsWith(TAG));
    if (tag) nodes.set(Number(tag.slice(TAG.length)), node);
  });
  const levels = new Levels(playCanvas, root, nodes, owners);
  app.root.addChild(root);
  return levels;
}
