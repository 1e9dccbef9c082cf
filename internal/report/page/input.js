// What the mouse, fingers and the keyboard have in common: the tooltip, and lists that all of them can walk.

/**
 * @typedef {{holds: boolean, tip?: {x: number, y: number, fleeting: boolean}}} Gesture
 * A click, a tap or Enter holds what it points at. Only a gesture on a canvas has a place for a tooltip.
 */

/** @type {Gesture} */
const PASSING = { holds: false };

/** @type {(event: PointerEvent, holds: boolean) => Gesture} */
const gestureOf = ({ clientX: x, clientY: y, pointerType }, holds) =>
  ({ holds, tip: { x, y, fleeting: pointerType === 'touch' } });

/** @type {(canvas: HTMLCanvasElement, at: number[], holds: boolean) => Gesture} */
function gestureAt(canvas, [x, y], holds) {
  const { left, top } = canvas.getBoundingClientRect();
  return { holds, tip: { x: left + x, y: top + y, fleeting: false } };
}

let tipTimer = 0;

function hideTip() {
  byId('tip').hidden = true;
}

/**
 * Shows lines beside a gesture, or without any hides them. A finger never leaves, so its tooltip goes by itself.
 * @param {Gesture} gesture
 * @param {HTMLElement[]} lines
 */
function showTip({ tip: at }, ...lines) {
  clearTimeout(tipTimer);
  if (!at || lines.length === 0) return hideTip();
  const tip = byId('tip'), gap = 14, readingTime = 3000;
  tip.hidden = false;
  tip.replaceChildren(...lines);
  tip.style.left = '0'; // so that it is measured with the whole window to wrap in
  const above = at.fleeting || at.y + gap + tip.offsetHeight > innerHeight;
  tip.style.top = `${Math.max(at.y + (above ? -tip.offsetHeight - gap : gap), 0)}px`;
  tip.style.left = `${Math.max(Math.min(at.x + gap, innerWidth - tip.offsetWidth - gap), 0)}px`;
  if (at.fleeting) tipTimer = setTimeout(hideTip, readingTime);
}

addEventListener('scroll', hideTip);
addEventListener('pointerdown', hideTip, { capture: true });

/**
 * Lets a row of a list be pointed at, focused and chosen.
 * @param {HTMLElement} row
 * @param {(gesture: Gesture, inside: boolean) => void} point
 * @returns {HTMLElement}
 */
function pointable(row, point) {
  row.classList.add('pointable');
  row.onpointerenter = row.onfocus = () => point(PASSING, true);
  row.onpointerleave = row.onblur = () => point(PASSING, false);
  row.onclick = () => point({ holds: true }, true);
  return row;
}

/**
 * Fills a list a screenful at a time as it is scrolled, so that its length costs nothing.
 * The list is one stop for Tab, and the arrow keys move within it.
 * @template Item
 * @param {HTMLElement} scroller
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} render
 */
function fillLazily(scroller, list, items, render) {
  const step = 60;
  const rows = /** @type {HTMLCollectionOf<HTMLElement>} */ (list.children);
  const more = () => list.append(...items.slice(rows.length, rows.length + step)
    .map((item, i) => Object.assign(render(item), { tabIndex: rows.length + i === 0 ? 0 : -1 })));
  list.replaceChildren();
  more();
  scroller.onscroll = () => {
    if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) more();
  };
  list.onkeydown = (event) => {
    const row = /** @type {HTMLElement} */ (event.target), at = [...rows].indexOf(row);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0 }[event.key];
    if (to === undefined && event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    if (to === undefined) return row.click();
    if (to >= rows.length) more();
    const next = rows[Math.min(Math.max(to, 0), rows.length - 1)];
    for (const other of rows) other.tabIndex = other === next ? 0 : -1;
    next.focus();
  };
}
