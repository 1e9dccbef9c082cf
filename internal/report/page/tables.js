// The parts of the page that are text: headlines, tables and lists.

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

/**
 * @param {Data} data
 * @param {Selection} selection
 * @returns {(search: Search | null) => void} shows only the draws that a search finds
 */
function showBatches(data, selection) {
  const level = selection.lineage.output, { draws } = level, total = meanCost(data, level);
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
  const body = element('tbody'), order = [...draws.keys()];
  /** @type {Set<number> | undefined} */
  let found;

  function fill() {
    const shown = order.filter((draw) => found?.has(draw) ?? true), part = found ? `${number(shown.length)} of ` : '';
    byId('batch-count').textContent = `${part}${number(draws.length)} in ${level.name}`;
    byId('batch-scroller').scrollTop = 0;
    fillLazily(byId('batch-scroller'), body, shown, (draw) =>
      selection.row(element('tr', ...columns.map(({ cell }) => cell(draws[draw], draw))), { level, draw }));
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
  byId('batches').replaceChildren(element('thead', element('tr', ...headers)), body);
  headers[headers.length - 1].click();
  return (search) => {
    found = search?.draws;
    fill();
  };
}

/**
 * Without a plan, all that a file and its map can tell is which objects are in no batch.
 * @param {Lineage} lineage
 * @returns {LeftoverGroup[]}
 */
function unbatched({ output }) {
  const sources = new Set(output.draws.flatMap((draw) => draw.source ?? []));
  const objects = [...sources].map((source) => ({ source, detail: '' }));
  return objects.length > 0 ? [{ reason: `in no batch of ${output.name}`, remedy: '', objects }] : [];
}

/** @type {(steps: Step[]) => HTMLElement[]} each saving is of what the steps before it leave, as in the summary */
function describeSteps(steps) {
  let remaining = 1;
  return steps.map(({ obstacles, flags, drawsSaved, costSaved }, i) => {
    const share = Math.min(Math.round(100 * costSaved / remaining), 99);
    remaining -= costSaved;
    return element('p.step', element('b', `Next step ${i + 1}: `), obstacles.map(({ text }) => text).join(', and '),
      element('br'), `${obstacles[0].caution}, pass `, element('code', flags), element('br'),
      element('span.dim', `saves about ${count(drawsSaved, 'draw')} per view, and ${share}% of the frame cost`));
  });
}

/** @type {(data: Data, selection: Selection) => void} */
function showLeftAlone({ leftAlone, hints, steps }, selection) {
  const { lineage } = selection, groups = leftAlone ?? unbatched(lineage);
  const total = groups.reduce((sum, { objects }) => sum + objects.length, 0);
  byId('left-alone-count').textContent = leftAlone ? `${count(total, 'object')} of ${lineage.source.name}` : '';
  const notes = leftAlone
    ? [...describeSteps(steps ?? []), ...(hints ?? []).map((hint) => element('p.hint', element('b', 'Hint: '), hint))]
    : [element('p.dim', 'Files do not say why an object was left alone. The page of batch --html shows that.')];
  byId('left-alone').replaceChildren(...notes, ...groups.map(({ reason, remedy, objects }, rank) => {
    const list = element('ul');
    fillLazily(list, list, objects, (leftover) => {
      const item = element('li', element('span.name', lineage.nameOf(leftover)), element('span.dim', leftover.detail));
      return leftover.source < 0 ? item : selection.row(item, { level: lineage.source, draw: leftover.source });
    });
    const summary = element('summary', element('b', number(objects.length)), reason, element('p.remedy', remedy));
    return Object.assign(element('details', summary, list), { open: rank === 0 || objects.length <= 3 });
  }));
}

/** @type {(data: Data) => void} */
function showFigures({ rows, files }) {
  const shown = rows.filter(({ key, values }) => !key.startsWith('indexWidths') || values.some(Boolean));
  byId('figures').replaceChildren(
    element('tr', element('th'), ...files.map(({ name }) => element('th', element('bdi', name)))),
    ...shown.map((row, i) => element('tr',
      element('td', row.label === shown[i - 1]?.label ? '' : `${row.label} `, element('span.dim', row.detail)),
      ...files.map((_, file) => element('td', element('span', figure(row, file)), ' ', change(row, file))))),
  );
}
