// The connections, and the time that frames take.

import { Chart } from './chart.js';
import { $, empty, h, patch } from './dom.js';
import { Feed, api, noAnswer } from './feed.js';
import { count, decimal, percent, rate, time } from './format.js';
import { game, isServer, nameOf, player, state } from './state.js';
import { sortedTable } from './table.js';

const SATURATION = 'The share of recent sends in which an actor had to wait for bandwidth';
const PHASE_COLOURS = { receive: 'c5', update: 'c0', relevancy: 'c3', capture: 'c1', send: 'c2', inspect: 'dim' };

const charts = {
  bandwidth: new Chart($('bandwidth'), { format: rate, least: 200, hint: 'Payload, without the headers of QUIC, UDP and IP' }),
  phases: new Chart($('phases'), { format: time, least: 20e-6, isStacked: true, hint: 'The mean for one frame' }),
  ping: new Chart($('ping'), { format: time, least: 0.02, hint: 'The round trip, with up to a frame at each end' }),
  loss: new Chart($('loss'), { format: percent, least: 0.02, hint: 'The share of about the last hundred packets sent' }),
  saturation: new Chart($('saturation'), { format: percent, least: 0.1, hint: SATURATION }),
};

let feed;

export function network(isShown) {
  feed = new Feed({ url: () => isShown() && api('history', { connection: player() }), about: player, show: draw });
  return draw;
}

function draw() {
  const history = feed.answer;
  $('charts').hidden = !history;
  patch($('no-charts'), !history && noAnswer());
  if (history) drawCharts(history);
  patch($('connections'), game.connections.length ? connections() : nobody());
}

function drawCharts(history) {
  $('saturation').hidden = !isServer();
  const isOne = player() != null || !isServer();
  const note = text => h('span', { class: 'hint note' }, text);
  const whose = isServer() && note(isOne ? h('bdi', {}, nameOf(player())) : 'all players');
  charts.bandwidth.show(['Bandwidth', whose], history.time, [
    { name: 'sent', colour: 'c0', values: history.sent },
    { name: 'received', colour: 'c1', values: history.received },
    history.limit.at(-1) != null && { name: 'limit', values: history.limit, isAside: true },
  ]);
  for (const [figure, title, colour] of [['ping', 'Ping', 'c2'], ['loss', 'Loss', 'c4'], ['saturation', 'Saturation', 'c3']]) {
    charts[figure].show(title, history.time, [
      { name: isOne ? '' : 'mean', colour, values: history[figure].mean },
      !isOne && { name: 'worst', colour: 'dim', values: history[figure].worst },
    ]);
  }
  const phases = Object.entries(PHASE_COLOURS).map(([name, colour]) => ({ name, colour, values: history.phases[name] }));
  const pace = `${decimal(game.frame_rate)} frames a second, the longest ${time(history.longest_frame.at(-1))}`;
  charts.phases.show(['Frame time', note(pace)], history.time, phases.filter(it => it.values.some(Boolean)));
}

function nobody() {
  if (isServer()) return empty('No players yet', 'Each client appears here as it joins.');
  if (game.mode === 'client') return empty('Not connected', 'This client has no server at present.');
  return empty('No network', 'This game runs standalone. Its actors and its map are still there to see.');
}

function connections() {
  const graded = (key, format, warn, bad) => it =>
    h('span', { class: it[key] >= bad ? 'bad' : it[key] >= warn && 'warn' }, format(it[key]));
  const number = (key, title, cell, hint) => ({ key, title, cell, hint, kind: 'number' });
  const who = it => [isServer() && h('span', { class: 'dim ordinal' }, it.number), h('bdi', {}, nameOf(it.number))];
  const path = it => (it.transport ? `${it.transport}, ${it.relayed ? 'relayed' : 'direct'}` : '');
  return sortedTable({
    rows: game.connections,
    parameter: 'players',
    order: state.players ?? 'number',
    row: it => isServer() && {
      go: { player: it.number === player() ? null : it.number },
      'aria-current': it.number === player(),
    },
    columns: [
      { key: 'number', title: isServer() ? 'Player' : 'Connection', cell: who },
      game.connections.some(it => it.transport) && { key: 'transport', title: 'Path', cell: path },
      { title: 'Sent, last 20 s', cell: it => spark(it.recently_sent) },
      number('sent', 'Sent', it => rate(it.sent)),
      number('limit', 'Limit', it => rate(it.limit), 'The budget, or less on a congested path'),
      number('received', 'Received', it => rate(it.received)),
      number('ping', 'Ping', graded('ping', time, 0.15, 0.3)),
      number('loss', 'Loss', graded('loss', percent, 0.02, 0.1)),
      isServer() && number('saturation', 'Saturation', graded('saturation', percent, 0.1, 0.5), SATURATION),
      isServer() && number('relevant_actors', 'Relevant actors', it => count(it.relevant_actors)),
      number('dropped_calls', 'Dropped calls', it => count(it.dropped_calls), 'Unreliable calls that found no room'),
    ],
  });
}

function spark(values) {
  const top = Math.max(1, ...values);
  const point = (value, at) => (value == null ? '' :
    `${values[at - 1] == null ? 'M' : 'L'}${120 - (values.length - 1 - at) * 3} ${(19 - (value / top) * 17).toFixed(1)}`);
  return h('svg', { class: 'spark c0', viewBox: '0 0 120 20' }, h('path', { d: values.map(point).join('') }));
}
