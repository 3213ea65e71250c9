// The chosen actor: its facts, its values, and why it does or does not reach a player.

import { $, colourOf, dot, empty, h, patch } from './dom.js';
import { Feed, api, frozen, moment, noAnswer } from './feed.js';
import { length, place } from './format.js';
import { game, isReplay, isServer, link, nameOf, player, state } from './state.js';

const MAX_CHIPS = 12;
const ON_THE_MAP = { view: 'map', camera: null, follow: null };

let feed;
let listedRows;
let actor;
let refusal;
/** What the chosen actor last was, which is worth keeping when it has gone. */
let lastSeen;

/** Gives the rows of the list, which are all that a frozen page knows of other actors. */
export function offerRows(rows) {
  listedRows = rows;
}

/** The player that the explanation is for: the chosen one, or else the first. */
const audience = () => player() ?? (isServer() ? game.connections[0]?.number : undefined);

export function detail(isShown) {
  feed = new Feed({
    every: 250,
    busy: $('detail'),
    url: () => isShown() && api(`actors/${encodeURIComponent(state.actor)}`, { connection: audience(), ...moment() }),
    about: () => [state.actor, audience()],
    show(error) {
      if (!error && feed.answer) lastSeen = { actor: feed.answer, run: game.run, ...moment() };
      draw();
    },
  });
  return draw;
}

const playerName = it => (it.connection != null ? nameOf(it.connection) : it.player);

export function ownerOf(actor) {
  const { owner } = actor;
  if (playerName(actor) != null) return h('bdi', {}, playerName(actor));
  return h('span', { class: owner ? 'mono' : 'dim' }, owner ? `#${owner}` : '–');
}

/** The more telling of the two roles, as every actor of a server is an authority. */
export function roleOf({ role, remote_role }) {
  const word = game.mode === 'client' ? role : remote_role;
  return h('span', { class: word === 'simulated' && 'dim' }, word);
}

function draw() {
  refusal = [400, 404].includes(feed.error?.status) && feed.error.message;
  const remembered = lastSeen?.run === game.run && lastSeen.actor.id === state.actor ? lastSeen.actor : null;
  const listed = frozen() ? listedRows()?.find(it => it.id === state.actor) : null;
  actor = refusal ? remembered : feed.answer ?? listed;
  const isAhead = isReplay() && actor && moment().at < lastSeen?.at;
  const title = actor
    ? [dot(colourOf(actor.type)), `${actor.type} `, h('span', { class: 'dim' }, `#${actor.id}`)]
    : `#${state.actor}`;
  patch($('detail'),
    h('div', { class: 'tools' },
      h('h2', {}, title),
      h('button', { class: 'quiet', go: { actor: null }, 'aria-label': 'Close', title: 'Close (Esc)' }, '×')),
    refusal && (actor
      ? h('p', { class: 'verdict warn' }, h('b', {}, isAhead ? 'Not begun' : 'Gone'),
        h('span', {}, isAhead ? 'These are values from later in the replay.' : 'These are the last values seen.'))
      : empty(isReplay() ? 'Not here at this moment' : 'No such actor', refusal)),
    !refusal && !actor && noAnswer(),
    actor && [facts(), !refusal && explanation(), h('h3', {}, 'Fields'), fields()]);
}

function facts() {
  const { owner, owner_link, role, remote_role, dormancy, location, cull_distance } = actor;
  const owners = [
    owner && (owner_link
      ? h('a', { class: 'mono', href: link({ actor: owner_link }), go: { actor: owner_link } }, `#${owner}`)
      : h('span', { class: 'mono', title: 'That actor is not here' }, `#${owner}`)),
    owner && playerName(actor) != null && ' ',
    playerName(actor) != null && h('bdi', {}, playerName(actor)),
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
  if (actor.explanation === undefined) return [heading, noAnswer()];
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
