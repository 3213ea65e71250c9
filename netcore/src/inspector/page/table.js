// Tables whose headings sort them. An order reads `ping` or `-ping`.

import { h } from './dom.js';

/**
 * A column is `{ title, key, cell, value, kind, hint }`. One with a `key` can be sorted by: a click
 * sets `parameter` in the state. `row` gives a row's attributes.
 */
export function table({ columns, rows, order, parameter, row = () => ({}) }) {
  const shown = columns.filter(Boolean);
  const heading = ({ title, key, kind, hint }) => {
    const [up, down] = [key, `-${key}`];
    const first = kind === 'number' ? down : up;
    const next = order === first ? (first === up ? down : up) : first;
    const sort = order === up ? 'ascending' : order === down && 'descending';
    const label = key ? h('button', { go: { [parameter]: next, offset: null } }, title) : h('span', {}, title);
    return h('th', { class: kind, title: hint, scope: 'col', 'aria-sort': key && sort }, label);
  };
  const line = (item, at) => h('tr', { tabindex: at ? -1 : 0, ...row(item) },
    shown.map(({ cell, kind }) => h('td', { class: kind }, cell(item))));
  return h('table', {}, h('thead', {}, h('tr', {}, shown.map(heading))), h('tbody', {}, rows.map(line)));
}

/** As `table`, and it does the sorting: by a column's `value`, or else by the row's member named `key`. */
export function sortedTable(options) {
  const [key, sign] = options.order.startsWith('-') ? [options.order.slice(1), -1] : [options.order, 1];
  const value = options.columns.find(column => column?.key === key)?.value ?? (item => item[key]);
  const compare = (a, b) => (typeof a === 'string' ? a.localeCompare(b) : a - b) || 0;
  return table({ ...options, rows: options.rows.toSorted((a, b) => sign * compare(value(a), value(b))) });
}
