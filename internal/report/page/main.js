// Puts the page together, and ties what is pointed at in one part to the others.

/**
 * @param {Data} data
 * @param {Lineage} lineage
 * @param {Level[]} levels
 * @param {Viewport} viewport
 */
function showDraws(data, lineage, levels, viewport) {
  const { source, output } = lineage;
  /** @type {Choice | null} */
  let held = null;
  /** @type {Choice | null} */
  let shown = null;
  /** @type {(a: Choice | null, b: Choice | null) => boolean} */
  const same = (a, b) => a?.level === b?.level && a?.draw === b?.draw;

  /** @type {Pointer} */
  function point(event, pointed) {
    const choice = pointed && lineage.follow(pointed);
    if (event.type === 'click') held = same(held, choice) ? null : choice;
    showTip(event, ...(pointed && event.target instanceof HTMLCanvasElement ? describeDraw(pointed) : []));
    if (same(shown, held ?? choice)) return;
    shown = held ?? choice;
    if (!shown) return plans.forEach((plan) => plan.light(null));
    const { level, draw } = shown, found = lineage.membersOf(shown);
    showDetails(data, lineage, shown, found);
    const objects = found.members.map((member) => member.source).filter((index) => index >= 0);
    for (const plan of plans) plan.light(plan.level === level ? [draw] : plan.level === source ? objects : null);
  }

  const plans = levels.map((level, side) => new Plan(`plan-${SIDES[side]}`, level, viewport, point));
  levels.forEach((level, side) => { byId(`count-${SIDES[side]}`).textContent = count(level.draws.length, 'draw'); });
  offerMaterials(output, plans);
  showBatches(data, lineage, point);
  showLeftAlone(data, lineage, point);
  byId('details').replaceChildren();
  if (output.draws.length > 0) {
    const draw = output.draws.reduce((most, { cost }, i) => (cost > output.draws[most].cost ? i : most), 0);
    const costliest = { level: output, draw };
    showDetails(data, lineage, costliest, lineage.membersOf(costliest));
  }
}

/** @type {(level: Level, plans: Plan[]) => void} */
function offerMaterials(level, plans) {
  const most = 500, costs = new Map();
  for (const draw of level.draws) {
    const material = materialOf(level, draw);
    costs.set(material, draw.cost + (costs.get(material) ?? 0));
  }
  const names = [...costs.keys()].sort((a, b) => costs.get(b) - costs.get(a)).slice(0, most);
  const chooser = /** @type {HTMLSelectElement} */ (byId('material'));
  chooser.replaceChildren(...['All materials', ...names].map((name) => element('option', name)));
  chooser.onchange = () => plans.forEach((plan) => plan.only(names[chooser.selectedIndex - 1] ?? null));
}

/** @type {(choice: Choice) => HTMLElement[]} */
function describeDraw({ level, draw: index }) {
  const draw = level.draws[index], objects = objectsIn(draw) ? `${count(objectsIn(draw), 'object')} · ` : '';
  return [element('div.name', element('b', draw.name)),
    element('div.name.dim', `${objects}${count(draw.triangles, 'triangle')} · ${materialOf(level, draw)}`)];
}

/**
 * @param {Data} data
 * @param {Level[]} levels
 * @param {Viewport} viewport
 */
function showViews(data, levels, viewport) {
  /** @type {(event: MouseEvent, view: number) => void} */
  function point(event, view) {
    for (const part of parts) if (part.shown !== view) part.show(view);
    if (view < 0) return showTip(event);
    const { name, position } = data.views[view];
    showTip(event, element('div.name', element('b', name),
      element('span.dim', ` at ${position.map((x) => +x.toPrecision(4)).join(', ')}`)),
      ...levels.map(({ frames: { [view]: frame } }, side) => element(`div.file.${SIDES[side]}`,
        `cost ${number(frame.cost)} · ${count(frame.draws, 'draw')} · ${count(frame.triangles, 'triangle')}`)));
  }

  const fields = levels.map((level) => costField(data, level)), range = heatRange(fields);
  const parts = [
    ...levels.map((level, side) =>
      new HeatMap(`heat-${SIDES[side]}`, level, viewport, { views: data.views, field: fields[side], range }, point)),
    new Scatter(levels, data.drawCost, point),
  ];
  for (const scale of document.querySelectorAll('.scale')) scale.replaceChildren(...heatLegend(range));
}

/**
 * @param {Data} data
 * @param {Level} source
 * @param {number} file the one to compare with the first, or 0 if there is no other
 */
async function compare(data, source, file) {
  const output = file === 0 ? source : await loadLevel(data, file);
  const levels = [...new Set([source, output])], viewport = new Viewport(data.projection, source.pixels);
  levels.forEach((level, side) =>
    document.querySelectorAll(`.${SIDES[side]} .file`).forEach((label) => { label.textContent = level.name; }));
  document.title = `${levels.map(({ name }) => name).join(' → ')} · scenebatch`;
  showHeadlines(data, file);
  showDraws(data, new Lineage(source, output, data.leftAlone ?? []), levels, viewport);
  showViews(data, levels, viewport);
}

const SIDES = ['before', 'after'];

async function main() {
  /** @type {Data} */
  const data = await unpack(0).json();
  const source = await loadLevel(data, 0), [first, ...others] = data.files.map(({ name }) => name);
  const chooser = /** @type {HTMLSelectElement} */ (element('select',
    ...others.map((name) => element('option', name))));
  chooser.onchange = () => compare(data, source, chooser.selectedIndex + 1);
  document.body.classList.toggle('single', others.length === 0);
  byId('title').append(element('bdi', first));
  if (others.length > 0) {
    byId('title').append(element('span.dim', ' → '), others.length > 1 ? chooser : element('bdi', others[0]));
  }
  byId('method').textContent = `${count(data.views.length, 'view')} · culled by ${data.culling} · ` +
    `${data.projection.up} is up · frame cost = ${number(data.drawCost)} × draws + triangles`;
  showFigures(data);
  await compare(data, source, Math.min(others.length, 1));
  Surface.paintStale();
}

// Screenshots and printing go by the load event, and unpacking cannot be made to block.
// A frame whose document is still open puts that event off until the page is drawn.
const iframe = Object.assign(document.createElement('iframe'), { hidden: true });
const delay = document.body.appendChild(iframe).contentDocument;
delay?.open();
main().finally(() => delay?.close());
