// What the page is given, as data.go writes it. The page's scripts share one scope.

/**
 * @typedef {[left: number, top: number, right: number, bottom: number]} Box in the projection's pixels
 * @typedef {{source: number, name?: string}} Member a draw of the first file, or with a source of -1 a name
 * @typedef {Member & {reason: string, detail: string}} Leftover
 * @typedef {{draws: number, triangles: number, cost: number}} Frame
 * @typedef {{name: string, position: number[], at: [number, number], heading: number, width: number}} View
 * @typedef {{key: string, label: string, detail: string, unit: 'count' | 'bytes' | 'ratio', values: number[]}} Row
 * @typedef {{width: number, height: number, scale: number, up: string}} Projection
 * @typedef {{name: string, material: number, triangles: number, vertices: number, indexBits: number,
 *   instances?: number, calls: number, cost: number, box: Box, objects?: Member[], source?: number}} Draw
 * @typedef {{name: string, frames: Frame[], materials: string[], draws: Draw[]}} FileData
 * @typedef {{culling: string, drawCost: number, rows: Row[], projection: Projection, views: View[], files: FileData[],
 *   leftAlone: Leftover[] | null}} Data
 * @typedef {FileData & {index: number, pixels: Uint32Array}} Level each pixel is (draw + 1) × 256 + light
 * @typedef {{level: Level, draw: number}} Choice
 */

/**
 * @param {number} index 0 for the figures, and then the picture of each file
 * @returns {Response}
 */
function unpack(index) {
  const text = atob(document.querySelectorAll('script[type="application/gzip"]')[index].textContent ?? '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')));
}

/**
 * @param {Data} data
 * @param {number} index
 * @returns {Promise<Level>}
 */
async function loadLevel(data, index) {
  return { ...data.files[index], index, pixels: new Uint32Array(await unpack(index + 1).arrayBuffer()) };
}

/** @type {(level: FileData, draw: Draw) => string} */
const materialOf = (level, draw) => level.materials[draw.material] ?? 'no material';

/** Which objects of the first file went into which draws of another. */
class Lineage {
  /**
   * @param {Level} source
   * @param {Level} output
   * @param {Leftover[]} leftAlone
   */
  constructor(source, output, leftAlone) {
    this.source = source;
    this.output = output;
    /** @type {Map<number, number>} */
    this.batchOf = new Map();
    output.draws.forEach((draw, i) => {
      draw.objects?.forEach((object) => this.batchOf.set(object.source, i));
      if (draw.source !== undefined) this.batchOf.set(draw.source, i);
    });
    this.reasons = new Map(leftAlone.map((leftover) => [leftover.source, leftover]));
  }

  /** @type {(member: Member) => string} */
  nameOf = (member) => member.name ?? this.source.draws[member.source].name;

  /**
   * An object of the first file stands for the draw that it went into, if that is known.
   * @param {Choice} choice
   * @returns {Choice}
   */
  follow(choice) {
    const batch = choice.level === this.source ? this.batchOf.get(choice.draw) : undefined;
    return batch === undefined ? choice : { level: this.output, draw: batch };
  }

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
