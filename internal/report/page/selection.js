// What is pointed at, held or searched for, as the plans and the card of details show it.

const GESTURES = matchMedia('(hover: none)').matches
  ? 'Tap to hold, pinch to zoom'
  : 'Click or Enter holds; double-click or + zooms';

/** @type {(a: Choice | null, b: Choice | null) => boolean} */
const same = (a, b) => a?.level === b?.level && a?.draw === b?.draw;

class Selection {
  /** @type {Choice | null} */
  held = null;
  /** @type {Choice | null} */
  shown = null;
  /** @type {Search | null} */
  search = null;
  /** @type {Box[]} */
  marked = [];
  /** @type {Plan[]} of the first file, and of the other if there is one */
  plans = [];

  /**
   * @param {Data} data
   * @param {Lineage} lineage
   * @param {(storey: number) => void} goTo
   */
  constructor(data, lineage, goTo) {
    this.data = data;
    this.lineage = lineage;
    this.goTo = goTo;
  }

  /** @type {(gesture: Gesture, choice: Choice | null) => void} */
  point = (gesture, choice) => {
    if (gesture.holds) this.held = same(this.held, choice) ? null : choice;
    showTip(gesture, ...(choice ? describeDraw(choice) : []));
    const wanted = this.held ?? (gesture.tip?.fleeting ? null : choice);
    if (!same(this.shown, wanted)) this.show(wanted);
  };

  release() {
    this.held = null;
    this.point(PASSING, null);
  }

  /** @param {Search | null} search */
  find(search) {
    this.search = search;
    this.held = null;
    this.show(null);
    if (search?.objects.length) this.reveal({ level: this.lineage.source, draw: search.objects[0] });
  }

  /** @param {Choice} choice is brought into the plans if another storey hides it */
  reveal({ level, draw }) {
    const plan = this.plans.find((candidate) => candidate.level === level);
    if (!plan?.shows(draw)) this.goTo(level.draws[draw].storey ?? 0);
  }

  /** @type {(row: HTMLElement, choice: Choice) => HTMLElement} makes a row of a table or list stand for a draw */
  row = (row, choice) => pointable(row, (gesture, inside) => {
    this.point(gesture, inside ? choice : null);
    if (!gesture.holds || !this.held) return;
    this.reveal(choice);
    byId('details').scrollIntoView({ block: 'nearest' });
  });

  /** @type {(choice: Choice, note: string) => HTMLElement} a row of the details, which stay while it is pointed at */
  detailRow(choice, note) {
    const { name, box } = choice.level.draws[choice.draw];
    const row = element('li', element('span.name', name), element('span.dim', note));
    return pointable(row, (gesture, inside) => {
      this.plans.forEach((plan) => plan.mark(inside ? [box] : this.marked));
      if (!gesture.holds) return;
      this.held = choice;
      this.show(choice);
      this.reveal(choice);
      byId('details').querySelector('li')?.focus({ preventScroll: true });
    });
  }

  /** @param {Choice | null} choice */
  show(choice) {
    const { lineage, search } = this, { source, output } = lineage;
    this.shown = choice;
    if (!choice) {
      this.light(search?.objects ?? [], [...search?.draws ?? []], search?.objects ?? []);
      return search ? this.listFound(search) : this.describeCostliest();
    }
    const itself = choice.level === source ? [choice.draw] : [];
    const draws = choice.level === source ? lineage.drawsOf(choice.draw) : [choice.draw];
    if (draws.length !== 1) {
      this.light(itself, draws, itself);
      return draws.length > 1 ? this.listPieces(choice, draws) : this.describe(choice);
    }
    const batch = { level: output, draw: draws[0] };
    const objects = lineage.membersOf(batch).members.map((member) => member.source).filter((index) => index >= 0);
    this.light(objects, draws, itself);
    this.describe(batch, itself[0]);
  }

  /** @type {(objects: number[], draws: number[], marked: number[]) => void} of the first file, the other, the first */
  light(objects, draws, marked) {
    const { source } = this.lineage;
    this.marked = marked.map((object) => source.draws[object].box);
    for (const plan of this.plans) {
      plan.light(plan.level === source ? objects : draws);
      plan.mark(this.marked);
    }
  }

  describeCostliest() {
    const level = this.lineage.output, { draws } = level;
    if (draws.length === 0) return byId('details').replaceChildren();
    this.describe({ level, draw: draws.reduce((most, { cost }, i) => (cost > draws[most].cost ? i : most), 0) });
  }

  /**
   * @param {Choice} choice
   * @param {number} [first] the object that led to it
   */
  describe(choice, first) {
    const { lineage } = this, { members, certain } = lineage.membersOf(choice), draw = choice.level.draws[choice.draw];
    const leftover = members.length === 1 && !draw.objects && certain && lineage.reasons.get(members[0].source);
    const isInstanced = draw.instances && !draw.objects;
    let heading = isInstanced ? count(draw.instances ?? 0, 'instance') : count(members.length, 'object');
    if (leftover) heading = `Left alone: ${leftover.detail}. ${leftover.remedy}`;
    if (!certain) heading = `${heading} of this material lie within it; --map or batch --html tells for sure`;
    const ordered = members.toSorted((a, b) => +(b.source === first) - +(a.source === first));
    this.fillCard(this.factsOf(choice), heading, ordered, ({ source: object, name }) => {
      if (object < 0) return element('li', element('span.name', name ?? ''));
      const pieces = lineage.drawsOf(object).length, cut = pieces > 1 ? `, in ${pieces} draws` : '';
      const triangles = count(lineage.source.draws[object].triangles, 'triangle');
      const row = this.detailRow({ level: lineage.source, draw: object }, triangles + cut);
      return Object.assign(row, { ariaCurrent: `${object === first}` });
    });
  }

  /** @type {(object: Choice, draws: number[]) => void} */
  listPieces(object, draws) {
    const level = this.lineage.output;
    this.fillCard(this.factsOf(object), `Cut into ${draws.length} draws of ${level.name}`, draws, (draw) =>
      this.detailRow({ level, draw }, count(level.draws[draw].triangles, 'triangle')));
  }

  /** @param {Search} search */
  listFound({ objects, draws }) {
    const { source, output } = this.lineage;
    const caption = element('div.caption', element('h2', `${count(objects.length, 'object')} found`));
    this.fillCard([caption], `${count(draws.size, 'draw')} of ${output.name} found`, objects, (draw) => {
      const batches = this.lineage.drawsOf(draw).map((batch) => output.draws[batch]).filter((batch) => batch.objects);
      return this.detailRow({ level: source, draw }, batches.map((batch) => batch.name).join(', '));
    });
  }

  /** @type {(choice: Choice) => HTMLElement[]} */
  factsOf({ level, draw: index }) {
    const draw = level.draws[index];
    const facts = {
      material: materialOf(level, draw), triangles: number(draw.triangles), vertices: number(draw.vertices),
      indices: draw.indexBits ? `${draw.indexBits}-bit` : 'none', 'draws per view': draw.calls.toFixed(2),
      'of frame cost': percent(draw.cost / meanCost(this.data, level)),
    };
    return [
      element('div.caption', swatch(index), element('h2.name', draw.name), element('span.note.name', level.name)),
      element('dl', ...Object.entries(facts).map(([label, value]) =>
        element('div', element('dt', label), element('dd.name', value)))),
    ];
  }

  /** @type {<Item>(top: HTMLElement[], heading: string, items: Item[], render: (item: Item) => HTMLElement) => void} */
  fillCard(top, heading, items, render) {
    const list = element('ul');
    byId('details').replaceChildren(...top, element('p', heading), list, element('p', GESTURES));
    fillLazily(list, list, items, render);
  }
}

/** @type {(choice: Choice) => HTMLElement[]} */
function describeDraw({ level, draw: index }) {
  const draw = level.draws[index], objects = objectsIn(draw) ? `${count(objectsIn(draw), 'object')} · ` : '';
  return [element('div.name', element('b', draw.name)),
    element('div.dim', `${objects}${count(draw.triangles, 'triangle')} · ${materialOf(level, draw)}`)];
}
