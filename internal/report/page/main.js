// Puts the page together, and ties what is pointed at in one part to the others.

const SIDES = ['before', 'after'];

/** @type {(id: string) => HTMLInputElement} */
const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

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

/**
 * @param {Level[]} levels
 * @param {Uint32Array[]} plans the pixels of each level
 * @param {Viewport} viewport
 * @param {{data: Data, storey: number, range: [number, number]}} heat
 */
function showViews(levels, plans, viewport, heat) {
  /** @type {(gesture: Gesture, view: number) => void} */
  function point(gesture, view) {
    for (const part of parts) if (part.shown !== view) part.show(view);
    if (view < 0) return hideTip();
    const { name, position } = heat.data.views[view];
    showTip(gesture, element('div', element('b', name),
      element('span.dim', ` at ${position.map(coordinate).join(', ')}`)),
      ...levels.map(({ frames: { [view]: frame } }, side) => element(`div.side.${SIDES[side]}`,
        `cost ${number(frame.cost)} · ${count(frame.draws, 'draw')} · ${count(frame.triangles, 'triangle')}`)));
  }

  const parts = [
    ...levels.map((level, side) => new HeatMap(`heat-${SIDES[side]}`, level, plans[side], viewport, heat, point)),
    new Scatter(levels, heat.data.drawCost, point),
  ];
}

/** @type {(data: Data, storey: number) => void} */
function showHeight({ storeys, projection }, storey) {
  const label = storey < storeys.length
    ? `Storey ${storey + 1} of ${storeys.length}, cut at ${projection.up} = ${+storeys[storey].cut.toPrecision(3)}`
    : 'All, from above';
  Object.assign(inputById('height'), { value: storey, ariaValueText: label });
  byId('storey').textContent = label;
}

/**
 * Shows the first file beside another.
 * @param {Data} data
 * @param {number} file the other, or 0 if there is none
 * @param {Viewport} viewport
 * @param {[number, number]} range of the heat maps
 */
async function compare(data, file, viewport, range) {
  const levels = [...new Set([0, file])].map((index) => ({ ...data.files[index], index }));
  const height = inputById('height'), query = inputById('search'), storey = height.valueAsNumber;
  /** @type {(storey: number) => Promise<Uint32Array[]>} */
  const plansAt = (storey) => Promise.all(levels.map((level) => loadPlan(data.projection, level.index, storey)));
  const [plans] = await Promise.all([plansAt(storey), showShots(levels)]);

  /** @param {number} wanted */
  async function goTo(wanted) {
    showHeight(data, wanted);
    const cut = await plansAt(wanted);
    if (height.valueAsNumber !== wanted) return; // the control has moved on
    selection.plans.forEach((plan, side) => plan.cutAt(cut[side]));
    showViews(levels, cut, viewport, { data, storey: wanted, range });
  }

  const lineage = new Lineage(levels[0], levels[levels.length - 1], data.leftAlone ?? []);
  const selection = new Selection(data, lineage, goTo);
  levels.forEach((level, side) => {
    for (const label of document.querySelectorAll(`.${SIDES[side]} .file`)) label.textContent = level.name;
    byId(`count-${SIDES[side]}`).textContent = count(level.draws.length, 'draw');
    selection.plans.push(new Plan(`plan-${SIDES[side]}`, level, plans[side], viewport, selection.point));
  });
  document.title = `${levels.map(({ name }) => name).join(' → ')} · scenebatch`;
  showHeadlines(data, file);
  showViews(levels, plans, viewport, { data, storey, range });
  showLeftAlone(data, selection);
  offerMaterials(lineage.output, selection.plans);
  const filterBatches = showBatches(data, selection);

  function search() {
    const found = query.value.trim() ? new Search(lineage, query.value.trim()) : null;
    filterBatches(found);
    selection.find(found);
  }

  query.oninput = search;
  height.oninput = () => goTo(height.valueAsNumber);
  document.onkeydown = (event) => {
    if (event.key === 'Escape') selection.release();
  };
  search();
}

async function main() {
  /** @type {Data} */
  const data = await unpack('data-figures').json();
  const [first, ...others] = data.files.map(({ name }) => name), range = heatRange(data);
  const viewport = new Viewport(data.projection, await loadPlan(data.projection, 0, data.storeys.length));
  const chooser = /** @type {HTMLSelectElement} */ (element('select',
    ...others.map((name) => element('option', name))));
  chooser.ariaLabel = 'The file to compare with the first';
  let compared = Promise.resolve();
  chooser.onchange = () => {
    compared = compared.then(() => compare(data, chooser.selectedIndex + 1, viewport, range));
  };
  document.body.classList.toggle('single', others.length === 0);
  document.body.classList.toggle('many', others.length > 1);
  byId('title').append(element('bdi', first));
  if (others.length > 0) {
    byId('title').append(element('span.dim', ' → '), others.length > 1 ? chooser : element('bdi', others[0]));
  }
  byId('method').textContent = `${count(data.views.length, 'view')} · culled by ${data.culling} · ` +
    `${data.projection.up} is up · frame cost = ${number(data.drawCost)} × draws + triangles`;
  byId('cut').hidden = data.storeys.length === 0;
  inputById('height').max = `${data.storeys.length}`;
  showHeight(data, data.firstStorey);
  for (const scale of document.querySelectorAll('.scale')) scale.replaceChildren(...heatLegend(range));
  showFigures(data);
  await compare(data, Math.min(others.length, 1), viewport, range);
  Surface.paintStale();
}

// Screenshots and printing go by the load event, and unpacking cannot be made to block.
// A frame whose document is still open puts that event off until the page is drawn.
const iframe = Object.assign(document.createElement('iframe'), { hidden: true });
const delay = document.body.appendChild(iframe).contentDocument;
delay?.open();
main().finally(() => delay?.close());
