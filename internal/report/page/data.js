// What the page is given, as data.go writes it. The page's scripts share one scope.

/**
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box in the projection's pixels
 * @typedef {{source: number, name?: string}} Member a draw of the first file, or with a source of -1 a name
 * @typedef {Member & {detail: string}} Leftover
 * @typedef {{reason: string, remedy: string, objects: Leftover[]}} LeftoverGroup
 * @typedef {{obstacles: {text: string, caution: string}[], flags: string, drawsSaved: number,
 *   costSaved: number}} Step
 * @typedef {{draws: number, triangles: number, cost: number}} Frame
 * @typedef {{name: string, position: number[], at: [number, number], heading: number, width: number,
 *   storey: number}} View
 * @typedef {{key: string, label: string, detail: string, unit: 'count' | 'bytes' | 'ratio', values: number[]}} Row
 * @typedef {{width: number, height: number, scale: number, up: string}} Projection
 * @typedef {{floor: number, cut: number}} Storey
 * @typedef {{name: string, material: number, triangles: number, vertices: number, indexBits: number,
 *   instances?: number, calls: number, cost: number, box: Box, storey?: number, objects?: Member[],
 *   source?: number}} Draw
 * @typedef {{title: string, differing: number, before: string, after: string}} Shot with the pictures' addresses
 * @typedef {{name: string, frames: Frame[], materials: string[], draws: Draw[]}} FileData
 * @typedef {{culling: string, drawCost: number, rows: Row[], projection: Projection, storeys: Storey[],
 *   firstStorey: number, views: View[], files: FileData[], leftAlone: LeftoverGroup[] | null,
 *   hints: string[] | null, steps: Step[] | null}} Data
 * @typedef {FileData & {index: number}} Level
 * @typedef {{level: Level, draw: number}} Choice
 */

/** @type {(id: string) => Response} */
function unpack(id) {
  const text = atob(byId(id).textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

/**
 * Undoes `encode` of plan.go.
 * @param {Projection} projection
 * @param {number} file
 * @param {number} storey or their number, for the plan that is not cut
 * @returns {Promise<Uint32Array>} each pixel is (draw + 1) × 256 + light, or 0
 */
async function loadPlan({ width, height }, file, storey) {
  const bytes = new Uint8Array(await unpack(`data-plan-${file}-${storey}`).arrayBuffer());
  const pixels = new Uint32Array(width * height), stepsBack = [1, width, width - 1];
  for (let i = 0, listed = pixels.length; i < pixels.length; i++) {
    const code = bytes[i] & 15;
    const owner = code < stepsBack.length
      ? pixels[i - stepsBack[code]] >>> 8
      : bytes[listed++] | bytes[listed++] << 8 | bytes[listed++] << 16;
    if (owner > 0) pixels[i] = owner << 8 | bytes[i] | 15;
  }
  return pixels;
}

/** @type {(level: FileData, draw: Draw) => string} */
const materialOf = (level, draw) => level.materials[draw.material] ?? 'no material';

/** Which objects of the first file went into which draws of another. */
class Lineage {
  /**
   * @param {Level} source
   * @param {Level} output
   * @param {LeftoverGroup[]} leftAlone
   */
  constructor(source, output, leftAlone) {
    this.source = source;
    this.output = output;
    /** @type {Map<number, number[]>} */
    this.destinations = new Map();
    output.draws.forEach((draw, i) => {
      const sources = draw.objects?.map((object) => object.source) ?? [draw.source ?? -1];
      for (const object of new Set(sources)) {
        if (object >= 0 && output !== source) this.destinations.set(object, [...this.drawsOf(object), i]);
      }
    });
    this.reasons = new Map(leftAlone.flatMap(({ remedy, objects }) =>
      objects.map(({ source: object, detail }) => [object, { detail, remedy }])));
  }

  /** @type {(member: Member) => string} */
  nameOf = (member) => member.name ?? this.source.draws[member.source].name;

  /** @type {(object: number) => number[]} the draws that it went into: several if it was cut, none if unknown */
  drawsOf = (object) => this.destinations.get(object) ?? [];

  /**
   * @param {Choice} choice
   * @returns {{members: Member[], certain: boolean}}
   */
  membersOf({ level, draw: index }) {
    const draw = level.draws[index];
    const itself = level === this.source ? index : draw.source;
    if (draw.objects) return { members: draw.objects, certain: true };
    if (itself !== undefined) return { members: [{ source: itself }], certain: true };
    const [left, top, right, bottom] = draw.box, material = materialOf(level, draw);
    const members = this.source.draws.flatMap((object, source) => {
      const x = (object.box[0] + object.box[2]) / 2, y = (object.box[1] + object.box[3]) / 2;
      const inside = x >= left && x <= right && y >= top && y <= bottom;
      return inside && materialOf(this.source, object) === material ? [{ source }] : [];
    });
    return { members, certain: false };
  }
}
