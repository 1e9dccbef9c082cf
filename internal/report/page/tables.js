// The parts of the page that are text: headlines, details, tables and lists.

/** @typedef {(event: MouseEvent, choice: Choice | null) => void} Pointer */

/** @type {(data: Data, key: string) => Row} */
const rowOf = (data, key) => /** @type {Row} */ (data.rows.find((row) => row.key === key));

/** @type {(data: Data, level: Level) => number} */
const meanCost = (data, level) => rowOf(data, 'perView.frameCost.mean').values[level.index] || 1;

/** @type {(draw: Draw) => number} */
const objectsIn = (draw) => draw.objects?.length ?? draw.instances ?? 0;

/** @type {(data: Data, file: number) => void} */
function showHeadlines(data, file) {
  const titles = {
    'perView.frameCost.mean': 'Frame cost', 'perView.draws.mean': 'Draws per view',
    'perView.triangles.mean': 'Triangles per view', bytes: 'File size',
  };
  byId('headlines').replaceChildren(...Object.entries(titles).map(([key, title]) => {
    const row = rowOf(data, key), most = Math.max(row.values[0], row.values[file]);
    const card = element('div.card.headline', element('h2', title),
      element('p', element('strong', figure(row, file)), change(row, file)));
    if (file > 0) {
      card.append(bar('div.before', row.values[0] / most, figure(row, 0)));
      card.append(bar('div.after', row.values[file] / most, figure(row, file)));
    } else if (key !== 'bytes') {
      card.append(element('span.dim', `mean; ${figure(rowOf(data, key.replace('mean', 'worst')), 0)} at worst`));
    }
    return card;
  }));
}

/** @type {(data: Data, lineage: Lineage, choice: Choice, found: {members: Member[], certain: boolean}) => void} */
function showDetails(data, lineage, { level, draw: index }, { members, certain }) {
  const draw = level.draws[index], list = element('ul');
  const facts = {
    material: materialOf(level, draw), triangles: number(draw.triangles), vertices: number(draw.vertices),
    indices: draw.indexBits ? `${draw.indexBits}-bit` : 'none', 'draws per view': draw.calls.toFixed(2),
    'of frame cost': percent(draw.cost / meanCost(data, level)),
  };
  const leftover = members.length === 1 && !draw.objects && certain && lineage.reasons.get(members[0].source);
  let heading = draw.instances && !draw.objects ? count(draw.instances, 'instance') : count(members.length, 'object');
  if (leftover) heading = `Left alone: ${leftover.detail}`;
  if (!certain) heading = `${heading} of this material lie within it; --map or batch --html tells for sure`;
  byId('details').replaceChildren(
    element('div.caption', swatch(index), element('h2.name', draw.name), element('span.note.name', level.name)),
    element('dl', ...Object.entries(facts).map(([label, value]) =>
      element('div', element('dt', label), element('dd.name', value)))),
    element('p', heading), list,
    element('p', 'Hover, click to hold, drag, double-click to zoom'),
  );
  fillLazily(list, list, members, (member) => element('li',
    element('span.name', lineage.nameOf(member)),
    element('span.dim', member.source < 0 ? '' : count(lineage.source.draws[member.source].triangles, 'triangle'))));
}

/** @type {(row: HTMLElement, choice: Choice, point: Pointer) => HTMLElement} */
function pointingAt(row, choice, point) {
  row.onpointerenter = (event) => point(event, choice);
  row.onpointerleave = (event) => point(event, null);
  row.onclick = (event) => {
    point(event, choice);
    byId('details').scrollIntoView({ behavior: 'smooth', block: 'nearest' });
  };
  return row;
}

/** @type {(data: Data, lineage: Lineage, point: Pointer) => void} */
function showBatches(data, lineage, point) {
  const level = lineage.output, { draws } = level, total = meanCost(data, level);
  const most = draws.reduce((cost, draw) => Math.max(cost, draw.cost), 0);
  const collator = new Intl.Collator('en', { numeric: true });
  /**
   * @type {{title: string, key: (draw: Draw) => string | number,
   *   cell: (draw: Draw, index: number) => HTMLElement}[]}
   */
  const columns = [
    { title: 'Name', key: (d) => d.name, cell: (d, index) => element('td.name', swatch(index), d.name) },
    { title: 'Material', key: (d) => materialOf(level, d), cell: (d) => element('td.name.dim', materialOf(level, d)) },
    { title: 'Objects', key: objectsIn, cell: (d) => element('td', objectsIn(d) ? number(objectsIn(d)) : '–') },
    { title: 'Triangles', key: (d) => d.triangles, cell: (d) => element('td', number(d.triangles)) },
    { title: 'Vertices', key: (d) => d.vertices, cell: (d) => element('td', number(d.vertices)) },
    { title: 'Index bits', key: (d) => d.indexBits, cell: (d) => element('td', `${d.indexBits || '–'}`) },
    { title: 'Draws per view', key: (d) => d.calls, cell: (d) => element('td', d.calls.toFixed(2)) },
    {
      title: 'Share of frame cost', key: (d) => d.cost,
      cell: (d) => element('td', bar('div', d.cost / most, percent(d.cost / total))),
    },
  ];
  const search = /** @type {HTMLInputElement} */ (byId('search')), body = element('tbody'), order = [...draws.keys()];
  /** @type {(text: string) => string} */
  const folded = (text) => text.normalize().toLowerCase();

  function fill() {
    const query = folded(search.value.trim());
    /** @type {(draw: Draw) => boolean} */
    const matches = (draw) => [draw.name, materialOf(level, draw), ...(draw.objects ?? []).map(lineage.nameOf)]
      .some((name) => folded(name).includes(query));
    const shown = query ? order.filter((index) => matches(draws[index])) : order;
    const part = query ? `${number(shown.length)} of ` : '';
    byId('batch-count').textContent = `${part}${number(draws.length)} in ${level.name}`;
    byId('batch-scroller').scrollTop = 0;
    fillLazily(byId('batch-scroller'), body, shown, (draw) =>
      pointingAt(element('tr', ...columns.map(({ cell }) => cell(draws[draw], draw))), { level, draw }, point));
  }

  const headers = columns.map(({ title, key }) => {
    const header = element('th', element('button', title));
    header.onclick = () => {
      const keys = draws.map(key), textual = typeof keys[0] === 'string';
      const ascending = header.ariaSort ? header.ariaSort === 'descending' : textual;
      order.sort((a, b) => (ascending ? 1 : -1)
        * (textual ? collator.compare(`${keys[a]}`, `${keys[b]}`) : +keys[a] - +keys[b]));
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = ascending ? 'ascending' : 'descending';
      fill();
    };
    return header;
  });
  search.oninput = fill;
  byId('batches').replaceChildren(element('thead', element('tr', ...headers)), body);
  headers[headers.length - 1].click();
}

/** @type {(data: Data, lineage: Lineage, point: Pointer) => void} */
function showLeftAlone({ leftAlone }, lineage, point) {
  if (!leftAlone) {
    const hint = 'Files do not say why an object was left alone. The page of batch --html shows that.';
    return byId('left-alone').replaceChildren(element('p.dim', hint));
  }
  byId('left-alone-count').textContent = `${count(leftAlone.length, 'object')} of ${lineage.source.name}`;
  const reasons = [...new Set(leftAlone.map(({ reason }) => reason))];
  const groups = reasons.map((reason) => leftAlone.filter((leftover) => leftover.reason === reason))
    .sort((a, b) => b.length - a.length);
  byId('left-alone').replaceChildren(...groups.map((group, rank) => {
    const list = element('ul');
    fillLazily(list, list, group, (leftover) => {
      const item = element('li',
        element('span.name', lineage.nameOf(leftover)), element('span.dim.name', leftover.detail));
      return leftover.source < 0 ? item : pointingAt(item, { level: lineage.source, draw: leftover.source }, point);
    });
    const summary = element('summary', element('b', number(group.length)), group[0].reason,
      element('span.dim', group.slice(0, 8).map(lineage.nameOf).join(', ')));
    return Object.assign(element('details', summary, list), { open: rank === 0 || group.length <= 3 });
  }));
}

/** @type {(data: Data) => void} */
function showFigures({ rows, files }) {
  /** @type {(cells: (file: number) => HTMLElement[]) => HTMLElement[]} the first file has no change */
  const across = (cells) => files.flatMap((_, file) => cells(file).slice(0, file === 0 ? 1 : 2));
  const shown = rows.filter(({ key, values }) => !key.startsWith('indexWidths') || values.some(Boolean));
  byId('figures').replaceChildren(
    element('tr', element('th'), element('th'),
      ...across((file) => [element('th.name', files[file].name), element('th')])),
    ...shown.map((row, i) => element('tr',
      element('td', row.label === shown[i - 1]?.label ? '' : row.label), element('td.dim', row.detail),
      ...across((file) => [element('td', figure(row, file)), element('td', change(row, file))]))),
  );
}
