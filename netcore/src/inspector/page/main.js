// The frame of the page: its views, the game's status, and the keys.

import { actors } from './actors.js';
import { costsView } from './costs.js';
import { detail } from './detail.js';
import { $, h, patch } from './dom.js';
import { Feed, askAgain, freeze, frozen, refresh } from './feed.js';
import { map, mapKey } from './map.js';
import { network } from './network.js';
import { rollbacks } from './rollbacks.js';
import { game, go, isReplay, isServer, link, nameOf, onChange, player, state } from './state.js';
import { drawTimeline, replayedMap, stopPlaying, timelineKey, togglePlay } from './timeline.js';

const MODES = { dedicated: 'dedicated server', listen: 'listen server' };
const TITLES = { network: 'Network', costs: 'Costs', actors: 'Actors', map: 'Map', rollbacks: 'Rollbacks' };
/** Seconds without a sample, after which the game is taken to hang. */
const STALLED_AFTER = 2.5;

const isOffered = name => ({ network: !isReplay(), rollbacks: game.mode === 'client' })[name] ?? true;
const offered = () => Object.keys(TITLES).filter(isOffered);
const current = () => (offered().includes(state.view) ? state.view : isReplay() ? 'map' : 'network');
const shows = name => game.mode != null && current() === name;
const showsDetail = () => state.actor != null && (shows('actors') || shows('map'));

const views = Object.fromEntries(Object.entries({ network, costs: costsView, actors, map, rollbacks })
  .map(([name, start]) => [name, start(() => shows(name))]));
const drawDetail = detail(showsDetail);

/** Why there are no fresh figures: `[in a word, in a sentence]`. */
let trouble;

/** Runs out if a status is not answered, as when the whole process is stopped. */
let watchdog;
/** Whether a restart has closed what was chosen. */
let hasRestarted = false;

const pulse = new Feed({
  isPulse: true,
  url: () => 'api/v1/status?',
  show(error) {
    const status = error ? null : pulse.last.answer;
    const hadTrouble = Boolean(trouble);
    if (status) takeStatus(status);
    trouble = diagnose(status, error);
    watch();
    draw();
    if (hadTrouble && !trouble) askAgain();
  },
});

function watch() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    if (!pulse.request || frozen()) return watch();
    trouble = ['Stalled', 'The game does not answer. It may be stopped in a debugger. This is the last that was seen.'];
    draw();
  }, STALLED_AFTER * 1000);
}

/** Ids and players' numbers start afresh in another run, so what was chosen in the last is dropped. */
function takeStatus(status) {
  const isReloaded = performance.getEntriesByType('navigation')[0]?.type === 'reload';
  const lastRun = game.run ?? (isReloaded ? sessionStorage.getItem('run') : null);
  Object.assign(game, { map: null, replay: null }, status);
  sessionStorage.setItem('run', status.run);
  if (!lastRun || lastRun === status.run) return;
  stopPlaying();
  const hadChoice = Boolean(state.actor ?? state.player);
  go({ actor: null, player: null, offset: null, at: null, follow: null });
  hasRestarted = hadChoice;
}

function diagnose(status, error) {
  const kept = game.mode ? ' This is the last that was seen.' : '';
  if (error?.status === 0) return ['Disconnected', `The game has ended, or cannot be reached.${kept} The page keeps trying.`];
  if (error) return ['Waiting', `No figures: ${error.message}.${kept}`];
  if (status.age > STALLED_AFTER) {
    return ['Stalled', `The game has run no frame for ${Math.round(status.age)} seconds. It may be loading, or stopped in a debugger.`];
  }
}

function draw() {
  drawHeader();
  for (const name of Object.keys(views)) $(name).hidden = !shows(name);
  $('detail').hidden = !showsDetail();
  $('timeline').hidden = !isReplay();
  if (isReplay()) drawTimeline();
  if (game.mode) views[current()]();
  if (showsDetail()) drawDetail();
  refresh();
}

function drawHeader() {
  const facts = [game.version, MODES[game.mode] ?? game.mode, isReplay() ? replayedMap() : game.map];
  document.title = `${game.game ? `${game.game} · ` : ''}netcore inspector`;
  patch($('identity'), h('h1', {}, game.game ?? 'netcore'), h('span', { class: 'dim' }, facts.filter(Boolean).join(' · ')));
  patch(document.querySelector('nav'), offered().map(view =>
    h('a', { href: link({ view }), go: { view }, 'aria-current': view === current() && 'page' }, TITLES[view])));

  const numbers = game.connections.map(it => it.number);
  const hasLeft = player() != null && !numbers.includes(player());
  $('viewer').hidden = !isServer();
  patch($('player'),
    h('option', { value: '' }, 'Everyone'),
    numbers.map(number => h('option', { value: number }, `${number} · ${nameOf(number)}`)),
    hasLeft && h('option', { value: player() }, `${player()} · not connected`));
  if ($('player').value !== String(player() ?? '')) $('player').value = player() ?? '';

  const [word, colour] = trouble ? [trouble[0], 'bad'] : frozen() ? ['Frozen', 'warn'] : game.mode ? ['Live', 'good'] : ['Connecting', 'dim'];
  Object.assign($('pulse'), { textContent: word, className: colour, hidden: isReplay() && !trouble });
  const notice = trouble ?? (hasRestarted && ['Restarted', 'This is another run of the game, so the chosen actor and player are closed.']);
  $('trouble').hidden = !notice;
  patch($('trouble'), notice && [h('b', {}, `${notice[0]}. `), notice[1]]);
  document.querySelector('main').classList.toggle('stale', Boolean(trouble));
}

function toggleFreeze() {
  freeze(!frozen());
  draw();
}

const darkSystem = matchMedia('(prefers-color-scheme: dark)');

function toggleTheme() {
  const isDark = (state.theme ?? (darkSystem.matches ? 'dark' : 'light')) === 'dark';
  go({ theme: isDark !== darkSystem.matches ? null : isDark ? 'light' : 'dark' });
}

function stepPlayer(step) {
  const choices = [undefined, ...game.connections.map(it => it.number)];
  if (isServer()) go({ player: choices.at((Math.max(0, choices.indexOf(player())) + step) % choices.length) });
}

function stepRow(step) {
  const row = document.activeElement.closest('tbody tr');
  const next = row ? (step > 0 ? row.nextElementSibling : row.previousElementSibling) : $(current()).querySelector('tbody tr');
  next?.focus();
  if (next && row && showsDetail()) next.click();
}

function focusSearch() {
  if (current() !== 'costs') go({ view: 'actors' });
  const input = $(current()).querySelector('input');
  input.focus();
  input.select();
}

/** Handles a key, and returns whether it did anything. */
function obey({ key, target }) {
  if (target.matches('input[type=search]')) {
    if (key === 'Escape') target.blur();
    if (key === 'ArrowDown' || key === 'Enter') stepRow(1);
    return ['Escape', 'ArrowDown', 'Enter'].includes(key);
  }
  const isControls = key === ' ' ? 'button, select' : key.startsWith('Arrow') && 'input, select';
  if ((isControls && target.matches(isControls)) || $('keys').matches(':popover-open')) return false;
  if ((shows('map') && mapKey(key)) || (isReplay() && timelineKey(key))) return true;
  const view = offered()[key - 1];
  const action = view ? () => go({ view }) : {
    '/': focusSearch,
    '[': () => stepPlayer(-1),
    ']': () => stepPlayer(1),
    ' ': isReplay() ? togglePlay : toggleFreeze,
    '?': () => $('keys').showPopover(),
    t: toggleTheme,
    ArrowDown: () => stepRow(1),
    ArrowUp: () => stepRow(-1),
    Escape: () => go({ actor: null }),
    Enter: target.matches('tr') && (() => target.click()),
  }[key];
  if (action) action();
  return Boolean(action);
}

const isModified = event => event.ctrlKey || event.metaKey || event.altKey;

addEventListener('keydown', event => !isModified(event) && obey(event) && event.preventDefault());
addEventListener('click', event => {
  const change = event.target.closest('[data-go]')?.dataset.go;
  if (!change || isModified(event)) return;
  event.preventDefault();
  go(JSON.parse(change));
});
$('player').onchange = event => go({ player: event.target.value });
$('pulse').onclick = toggleFreeze;
$('theme').onclick = toggleTheme;
darkSystem.onchange = draw;

function follow() {
  hasRestarted = false;
  document.documentElement.dataset.theme = state.theme ?? '';
  draw();
}

onChange(follow);
watch();
follow();
