// Elements and numbers. Names reach the page only as text nodes, through `element`.

/**
 * @param {string} selector a tag with its classes: "td.name"
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(name: string) => string} */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** @type {(value: number) => string} */
const number = (value) => (value < 100 && !Number.isInteger(value) ? value.toFixed(1) : WHOLE.format(value));

/** @type {(value: number) => string} */
const short = (value) => SHORT.format(value).replace('K', 'k');

/** @type {(share: number) => string} */
const percent = (share) => `${(100 * share).toFixed(share < 0.001 && share > 0 ? 3 : 1)}%`;

/** @type {(n: number, noun: string) => string} */
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @type {(value: number) => number} */
const coordinate = (value) => +value.toPrecision(4);

/**
 * @param {Row} row
 * @param {number} file
 * @returns {string}
 */
function figure({ unit, values }, file) {
  const value = values[file];
  if (unit !== 'bytes') return unit === 'ratio' ? value.toFixed(2) : number(value);
  const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), 3);
  return `${Math.round(10 * value / 1000 ** power) / 10} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/**
 * Less is better in every figure.
 * @param {Row} row
 * @param {number} file
 * @returns {HTMLElement | string}
 */
function change({ values }, file) {
  const ratio = values[file] / values[0];
  if (!Number.isFinite(ratio) || Math.abs(ratio - 1) < 0.005) return '';
  if (ratio < 1) return element('span.better', `−${(100 - 100 * ratio).toFixed(ratio < 0.01 ? 1 : 0)}%`);
  if (ratio < 2) return element('span.worse', `+${Math.round(100 * ratio - 100)}%`);
  return element('span.worse', `${number(Math.round(10 * ratio) / 10)}×`);
}

/**
 * @param {string} selector
 * @param {number} share of the full length
 * @param {string} label
 * @returns {HTMLElement}
 */
function bar(selector, share, label) {
  const made = element(`${selector}.bar`, element('i'), element('span', label));
  made.style.setProperty('--share', `${100 * (share || 0)}%`);
  return made;
}
