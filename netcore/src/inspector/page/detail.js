// The chosen actor: its facts, its values, and why it does or does not reach a player.

import { $, colourOf, dot, empty, h, patch } from './dom.js';
import { Feed, api, moment } from './feed.js';
import { length, place } from './format.js';
import { game, isReplay, isServer, link, nameOf, player, state } from './state.js';

const MAX_CHIPS = 12;
const ON_THE_MAP = { view: 'map', camera: null, follow: null };

let actor;
let refusal;

/** The player that the explanation is for: the chosen one, or else the first. */
const audience = () => player() ?? (isServer() ? game.connections[0]?.number : undefined);

export function detail(isShown) {
  new Feed({
    every: 250,
    busy: $('detail'),
    url: () => isShown() && api(`actors/${encodeURIComponent(state.actor)}`, { connection: audience(), ...moment() }),
    show(answer, error) {
      refusal = [400, 404].includes(error?.status) && error.message;
      // What an actor last was is worth keeping when it has gone.
      actor = answer ?? (actor?.id === state.actor ? actor : null);
      draw();
    },
  });
  return draw;
}

export function ownerOf({ owner, connection }) {
  if (connection != null) return h('bdi', {}, nameOf(connection));
  return h('span', { class: owner ? 'mono' : 'dim' }, owner ? `#${owner}` : '–');
}

/** The role that says more: every actor of a server is an authority. */
export function roleOf({ role, remote_role }) {
  const word = game.mode === 'client' ? role : remote_role;
  return h('span', { class: word === 'simulated' && 'dim' }, word);
}

function draw() {
  const title = actor
    ? [dot(colourOf(actor.type)), `${actor.type} `, h('span', { class: 'dim' }, `#${actor.id}`)]
    : `#${state.actor}`;
  patch($('detail'),
    h('div', { class: 'tools' },
      h('h2', {}, title),
      h('button', { class: 'quiet', go: { actor: null }, 'aria-label': 'Close', title: 'Close (Esc)' }, '×')),
    refusal && (actor
      ? h('p', { class: 'verdict warn' }, h('b', {}, 'Gone'), h('span', {}, 'These are the last values seen.'))
      : empty('No such actor', refusal)),
    actor && [facts(), !refusal && explanation(), h('h3', {}, 'Fields'), fields()]);
}

function facts() {
  const { owner, connection, role, remote_role, dormancy, location, cull_distance } = actor;
  const owners = [
    owner && h('a', { class: 'mono', href: link({ actor: owner }), go: { actor: owner } }, `#${owner}`),
    owner && connection != null && ' ',
    connection != null && h('bdi', {}, nameOf(connection)),
  ];
  const entries = [
    ['Owner', owners.some(Boolean) ? owners : 'none'],
    ['Role', !isReplay() && `${role} here, ${remote_role} remotely`],
    ['Dormancy', dormancy],
    ['Location', location && [place(location), state.view !== 'map' &&
      h('a', { class: 'note', href: link(ON_THE_MAP), go: ON_THE_MAP }, 'Show on the map')]],
    ['Cull distance', location && cull_distance != null && length(cull_distance)],
  ];
  return h('dl', {}, entries.filter(([, value]) => value).map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
}

function explanation() {
  if (!isServer()) return null;
  const heading = h('h3', {}, 'Does it reach the player?');
  if (!actor.explanation) return [heading, h('p', { class: 'verdict dim' }, 'No player has joined.')];
  const { is_relevant, summary } = actor.explanation;
  const offered = game.connections.filter((it, at) => at < MAX_CHIPS || it.number === audience());
  const chip = ({ number }) =>
    h('button', { go: { player: number }, 'aria-pressed': String(number === audience()) },
      h('span', { class: 'dim' }, `${number} `), h('bdi', {}, nameOf(number)));
  return [
    heading,
    h('div', { class: 'chips' }, offered.map(chip)),
    h('p', { class: `verdict ${is_relevant ? 'good' : 'warn'}` }, h('b', {}, is_relevant ? 'Yes' : 'No'), h('span', {}, prose(summary))),
  ];
}

function fields() {
  if (!actor.fields.length) return h('p', { class: 'field dim' }, 'It has no replicated fields.');
  const reasons = new Map(actor.explanation?.fields.map(it => [it.name, it]));
  return actor.fields.map(({ name, value, condition }) => {
    const why = !refusal && reasons.get(name);
    const reason = why ? why.reason.replace(`\`${name}\` `, '').replace(/^is /, '') : condition !== 'None' && condition;
    return h('div', { class: 'field' },
      h('div', { class: 'mono' }, h('b', {}, name), h('bdi', {}, value)),
      reason && h('p', { class: 'dim' },
        why && h('span', { class: why.is_sent ? 'good' : 'warn', role: 'img', 'aria-label': why.is_sent ? 'sent' : 'withheld' }, why.is_sent ? '✓ ' : '✕ '),
        prose(reason)));
  });
}

/** A sentence with `code` in it. */
const prose = text => text.split('`').map((part, at) => (at % 2 ? h('code', {}, part) : part));
