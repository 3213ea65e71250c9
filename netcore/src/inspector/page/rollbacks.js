// Why a client has run ticks again.

import { $, colourOf, dot, empty, h, patch } from './dom.js';
import { Feed, api, noAnswer } from './feed.js';
import { count } from './format.js';
import { table } from './table.js';

let feed;

export function rollbacks(isShown) {
  feed = new Feed({ url: () => isShown() && api('rollbacks'), show: draw });
  return draw;
}

function draw() {
  const log = feed.answer;
  patch($('rollback-count'), log?.count > 0 && `The last ${log.recent.length} of ${count(log.count)}, the newest first. Space freezes the list.`);
  if (!log) return patch($('rollback-list'), noAnswer());
  patch($('rollback-list'), log.recent.length ? list(log.recent) : empty('No rollbacks', 'The server has not corrected anything that this client predicted.'));
}

function list(rows) {
  const value = text => h('bdi', { class: 'mono', title: text }, text);
  return table({
    rows,
    row: it => ({ go: { view: 'actors', actor: it.object } }),
    columns: [
      { title: 'Tick', kind: 'number', hint: 'The earliest tick that was found to differ', cell: it => count(it.tick) },
      { title: 'Actor', cell: it => [dot(colourOf(it.type)), it.type, h('span', { class: 'dim mono' }, ` #${it.object}`)] },
      { title: 'Field', cell: it => it.field ?? '–' },
      { title: 'Predicted', kind: 'value', cell: it => value(it.predicted) },
      { title: 'On the server', kind: 'value', cell: it => value(it.server) },
      { title: 'Ticks replayed', kind: 'number', cell: it => [it.snapped && snapped(), count(it.replayed_ticks)] },
    ],
  });
}

function snapped() {
  const title = 'The tick lay before the rollback window, so the client took the server’s state as its present';
  return [h('span', { class: 'tag warn', title }, 'snapped'), ' '];
}
