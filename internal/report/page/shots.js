// Pictures of both files from one view, with a slider between them.

/** @type {(shot: Shot, levels: Level[]) => HTMLElement} */
function shotCard(shot, levels) {
  const slider = /** @type {HTMLInputElement} */ (element('input'));
  Object.assign(slider, { type: 'range', value: '50', ariaLabel: `${shot.title}: how much shows ${levels[0].name}` });
  const layers = [shot.before, shot.after].map((src, side) => element(`div.${SIDES[side]}`,
    Object.assign(element('img'), { src, alt: `${shot.title} of ${levels[side].name}` }),
    element('span.file', levels[side].name)));
  const frame = element('div.shot', ...layers, element('i'), slider);
  slider.oninput = () => frame.style.setProperty('--split', `${slider.value}%`);
  const verdict = shot.differing > 0 ? `${percent(shot.differing / 100)} of pixels differ` : 'no pixel differs';
  return element('figure.card', element('figcaption', element('h2', shot.title), element('span.note', verdict)), frame);
}

/** @param {Level[]} levels */
async function showShots(levels) {
  /** @type {Shot[]} */
  const shots = levels.length > 1 ? await unpack(`data-shots-${levels[1].index}`).json() : [];
  byId('shots').hidden = shots.length === 0;
  byId('shots').replaceChildren(...shots.map((shot) => shotCard(shot, levels)));
}
