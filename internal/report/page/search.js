// Finding objects, batches and materials by name.

/** @type {(text: string) => string} */
const folded = (text) => text.normalize().toLowerCase();

/** What a query finds. */
class Search {
  /**
   * @param {Lineage} lineage
   * @param {string} query
   */
  constructor(lineage, query) {
    const { source, output } = lineage, wanted = folded(query), isNumber = /^node \d+$/.test(wanted);
    /** @type {(name: string) => boolean} "node 1" is neither node 12 nor node 1 of another file */
    const matches = (name) => (isNumber ? folded(name).split(' (')[0] === wanted : folded(name).includes(wanted));
    /** @type {(draw: number) => number} */
    const isExact = (draw) => +(folded(source.draws[draw].name) === wanted);
    /** The draws of the first file, with those of the very name first. */
    this.objects = [...source.draws.keys()].filter((draw) => matches(source.draws[draw].name))
      .sort((a, b) => isExact(b) - isExact(a));
    /** The draws of the other file. */
    this.draws = new Set([...output.draws.keys()].filter((index) => {
      const draw = output.draws[index];
      return [draw.name, materialOf(output, draw), ...(draw.objects ?? []).map(lineage.nameOf)].some(matches);
    }));
  }
}
