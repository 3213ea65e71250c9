// Which types, fields and RPCs the bytes go to.

import { $, colourOf, dot, empty, h, patch } from './dom.js';
import { Feed, api, noAnswer } from './feed.js';
import { bytes, count, decimal, percent, rate } from './format.js';
import { game, go, isReplay, state } from './state.js';
import { sortedTable } from './table.js';

let feed;

export function costsView(isShown) {
  feed = new Feed({ every: 1000, url: () => isShown() && api('costs'), show: draw });
  $('cost-filter').oninput = event => go({ filter: event.target.value });
  return draw;
}

const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const label = it => (it.kind === 'rpc' ? `${it.name}()` : it.name);

function draw() {
  $('cost-filter').value = state.filter ?? '';
  const costs = feed.answer?.costs;
  if (!costs) {
    patch($('shares'));
    patch($('type-costs'), noAnswer());
    return patch($('member-costs'));
  }
  const used = costs.filter(it => it.bytes > 0 || it.count > 0);
  const types = byType(used);
  const total = sum(types, 'rate');
  const filter = (state.filter ?? '').toLowerCase();
  const members = used.filter(it =>
    it.kind !== 'type' && it.type === (state.type ?? it.type) && `${it.type}.${label(it)}`.toLowerCase().includes(filter));

  patch($('shares'), types.length > 0 && shares(types, total));
  patch($('cost-type'), state.type && h('button', { go: { type: null }, 'aria-pressed': 'true' }, `${state.type} ×`));
  patch($('type-costs'), types.length ? sortedTable({
    rows: types,
    parameter: 'types',
    order: state.types ?? '-rate',
    row: it => ({ go: { type: it.type === state.type ? null : it.type }, 'aria-current': it.type === state.type }),
    columns: [{ key: 'type', title: 'Type', kind: 'rest', cell: it => [dot(colourOf(it.type)), it.type] }, ...figures(total)],
  }) : nothing());
  patch($('member-costs'), members.length ? sortedTable({
    rows: members,
    parameter: 'members',
    order: state.members ?? '-rate',
    columns: [{ key: 'name', title: 'Name', kind: 'rest', value: it => `${it.type}.${it.name}`, cell: name }, ...figures(total)],
  }) : used.length ? empty('Nothing matches', 'Fields and RPCs that have never been sent are left out.') : nothing());
}

/** Each type's updates and RPCs together. The most costly come first. */
function byType(used) {
  const groups = Map.groupBy(used.filter(it => it.kind !== 'field'), it => it.type);
  const types = [...groups].map(([type, items]) =>
    ({ type, ...Object.fromEntries(['rate', 'count_rate', 'bytes', 'count'].map(key => [key, sum(items, key)])) }));
  return types.sort((a, b) => b.rate - a.rate);
}

function name(it) {
  return [dot(colourOf(it.type)), h('span', { class: 'dim' }, `${it.type}.`), label(it)];
}

function figures(total) {
  const each = it => (it.count ? it.bytes / it.count : 0);
  const share = it => (total ? it.rate / total : 0);
  const bar = it => h('span', { class: `bar ${colourOf(it.type)}` }, h('i', { style: `width: ${share(it) * 100}%` }));
  return [
    { key: 'rate', title: 'Rate', cell: it => [bar(it), h('span', { class: 'share' }, rate(it.rate))] },
    { key: 'count_rate', title: 'Per second', hint: 'Updates or calls, counting each recipient', cell: it => decimal(it.count_rate) },
    { key: 'each', title: 'Each', hint: 'The mean size of one update or call', value: each, cell: it => bytes(each(it)) },
    { key: 'bytes', title: 'Total', cell: it => h('span', { title: `${count(it.count)} updates or calls` }, bytes(it.bytes)) },
  ].map(column => ({ ...column, kind: 'number' }));
}

function shares(types, total) {
  const busy = types.filter(it => it.rate > 0);
  const span = isReplay() ? 'recorded, on average, before compression' : 'over the last five seconds, for all players together';
  return [
    h('h2', {}, rate(total), h('span', { class: 'hint note' }, span)),
    total > 0 && h('div', { class: 'shares' }, busy.map(it =>
      h('i', { class: colourOf(it.type), title: it.type, style: `flex: ${it.rate / total * 100}` }))),
    h('div', { class: 'legend' }, busy.slice(0, 8).map(it =>
      h('span', {}, dot(colourOf(it.type)), it.type, h('b', {}, percent(it.rate / total))))),
  ];
}

function nothing() {
  if (game.mode === 'client') return empty('Only a server counts these', 'Inspect the server to see where its bytes go.');
  if (!feed.answer.costs.length) return empty('Not counted', 'The game has switched its detailed statistics off.');
  return empty('Nothing has been sent yet', 'Costs appear once a client has joined.');
}
