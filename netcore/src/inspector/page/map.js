// The world from above, with what the chosen player has of it.

import { $, colourOf, dot, empty, h, patch, pen } from './dom.js';
import { Feed, api, moment, noAnswer } from './feed.js';
import { count, length, place } from './format.js';
import { ABSENT, KEPT, RELEVANT, lens, plot } from './plot.js';
import { game, go, isServer, nameOf, player, state } from './state.js';

/** Which coordinate runs down the screen, and its sign there. */
const PLANES = new Map([['xy', [1, -1]], ['x-y', [1, 1]], ['x-z', [2, 1]]]);
const PICK_WITHIN = 12;

const canvas = $('plot');
let feed;
let world;
let scene;
let camera;
/** What the camera shows until the user moves it. */
let fitted;

export function map(isShown) {
  feed = new Feed({
    every: 100,
    url: () => isShown() && api('map', { connection: player(), ...moment() }),
    about: player,
    show: draw,
  });
  new ResizeObserver(draw).observe(canvas);
  $('plane').onchange = event => go({ plane: event.target.value, camera: null });
  $('fit').onclick = fit;
  $('follow').onclick = follow;
  listenToPointer();
  return draw;
}

function fit() {
  fitted = null;
  go({ camera: null, follow: null });
}

function follow() {
  if (scene?.eyes.length) go({ follow: state.follow ? null : 'on' });
}

/** Whether the key was one of the map's. */
export function mapKey(key) {
  const step = (camera?.span ?? 0) / 8;
  const pan = (u, v) => move({ ...camera, u: camera.u + u * step, v: camera.v + v * step }, { follow: null });
  const zoom = factor => move({ ...camera, span: camera.span * factor });
  const action = {
    ArrowLeft: () => pan(-1, 0), ArrowRight: () => pan(1, 0), ArrowUp: () => pan(0, -1), ArrowDown: () => pan(0, 1),
    '+': () => zoom(0.8), '=': () => zoom(0.8), '-': () => zoom(1.25), f: fit, c: follow,
  }[key];
  if (camera) action?.();
  return Boolean(action);
}

function move({ u, v, span }, more) {
  const numbers = [u, v, Math.min(1e12, Math.max(0.01, span))];
  go({ camera: numbers.map(it => Number(it.toPrecision(7))).join('_'), ...more });
}

const extent = values => values.reduce(([low, high], it) => [Math.min(low, it), Math.max(high, it)], [Infinity, -Infinity]);

/** A world is wider than it is high, so the flatter of Y and Z is taken to point up. */
function guessPlane() {
  const [y, z] = [3, 4].map(axis => extent(world.actors.map(it => it[axis]))).map(([low, high]) => high - low);
  return z > y ? 'x-z' : 'xy';
}

function buildScene(key) {
  const plane = PLANES.has(state.plane) ? state.plane : guessPlane();
  const [axis, flip] = PLANES.get(plane);
  const hidden = new Set(state.hide?.split(','));
  const all = world.actors.map(it =>
    ({ id: it[0], type: world.types[it[1]], u: it[2], v: it[2 + axis] * flip, visibility: it[5], source: it }));
  // The view points were read in a later frame than their targets, and would run ahead of them.
  const eyes = world.eyes.map(({ target, location }) =>
    ({ u: location[0], v: location[axis] * flip, ...all.find(it => it.id === target), target }));
  const types = [...Map.groupBy(all, it => it.type)].map(([type, members]) => [type, members.length]).sort((a, b) => b[1] - a[1]);
  return { key, flip, hidden, eyes, types, points: all.filter(it => !hidden.has(it.type)) };
}

function aim() {
  const [u, v, span] = (state.camera ?? '').split('_').map(Number);
  const isGiven = [u, v, span].every(Number.isFinite) && span > 0;
  if (!isGiven && scene.points.length) fitted = frame(scene.points);
  const base = isGiven ? { u, v, span } : fitted ?? { u: 0, v: 0, span: 1000 };
  const eye = state.follow && scene.eyes[0];
  return eye ? { ...base, u: eye.u, v: eye.v } : base;
}

/** A camera that shows all of the points. The last one stays for as long as it does that well. */
function frame(points) {
  const [[left, right], [top, bottom]] = ['u', 'v'].map(axis => extent(points.map(it => it[axis])));
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const tight = Math.max((right - left) / width, (bottom - top) / height) * Math.min(width, height);
  const span = tight * 1.15 || world.cull_distance * 2.2 || 100;
  const view = fitted && lens(canvas, fitted);
  const holdsAll = view && view.x(left) >= 0 && view.x(right) <= width && view.y(top) >= 0 && view.y(bottom) <= height;
  return holdsAll && span > fitted.span / 2 ? fitted : { u: (left + right) / 2, v: (top + bottom) / 2, span };
}

function draw() {
  if (!canvas.clientWidth) return;
  if (world !== feed.answer) {
    world = feed.answer;
    scene = null;
  }
  if (!world) {
    camera = null;
    pen(canvas);
    patch($('sight'));
    patch($('map-types'));
    return patch($('map-note'), noAnswer());
  }
  const key = [state.plane, state.hide].join();
  if (scene?.key !== key) scene = buildScene(key);
  patch($('sight'), legend());
  patch($('map-types'), scene.types.map(chip));
  patch($('map-note'), !world.actors.length &&
    empty('Nothing to draw', 'An actor is on the map if its type has a ', h('code', {}, '#[replicated(location)]'), ' field.'));
  $('plane').value = PLANES.has(state.plane) ? state.plane : '';
  $('follow').disabled = !scene.eyes.length;
  $('follow').setAttribute('aria-pressed', Boolean(state.follow && scene.eyes.length));
  camera = aim();
  plot(canvas, camera, {
    ...scene,
    reach: player() != null && world.cull_distance,
    eyeName: player() == null ? 'This machine’s player' : nameOf(player()).slice(0, 32),
    chosen: scene.points.find(it => it.id === state.actor),
  });
}

function legend() {
  if (player() == null) {
    const invitation = isServer() && game.connections.length ? ' Choose a player to see what reaches them.' : '';
    return `${count(world.actors.length)} of ${count(world.total)}${world.is_partial ? ' or more' : ''} actors have a location.${invitation}`;
  }
  if (!game.connections.some(it => it.number === player())) return `Player ${player()} is not connected.`;
  const entry = (visibility, look, name, title) => h('span', { title }, dot(`text ${look}`), name,
    h('b', {}, count(scene.points.reduce((sum, it) => sum + (it.visibility === visibility), 0))));
  return [
    entry(RELEVANT, '', 'relevant', 'The player is sent their changes'),
    entry(KEPT, 'ring', 'kept', 'The player has a copy that is not kept up to date'),
    entry(ABSENT, 'faint', 'absent', 'The player has no copy'),
    world.cull_distance != null && h('span', { title: 'The circle. It is the most common one: an actor may have its own.' },
      'cull distance', h('b', {}, length(world.cull_distance))),
  ];
}

function chip([type, number]) {
  const isHidden = scene.hidden.has(type);
  const hide = isHidden ? [...scene.hidden].filter(it => it !== type) : [...scene.hidden, type];
  return h('button', { class: isHidden && 'off', go: { hide: hide.join() }, title: isHidden ? 'Show these' : 'Hide these' },
    dot(colourOf(type)), `${type} `, h('span', { class: 'dim' }, count(number)));
}

function pick({ offsetX, offsetY }) {
  const view = lens(canvas, camera);
  let [nearest, least] = [null, PICK_WITHIN ** 2];
  for (const point of scene.points) {
    const distance = (view.x(point.u) - offsetX) ** 2 + (view.y(point.v) - offsetY) ** 2;
    if (distance < least) [nearest, least] = [point, distance];
  }
  return nearest;
}

function showTip(event, point) {
  canvas.classList.toggle('on-actor', Boolean(point));
  $('tip').hidden = !point;
  if (!point) return;
  patch($('tip'), h('b', {}, `${point.type} #${point.id}`), ` at ${place(point.source.slice(2, 5))}`);
  $('tip').style.left = `${Math.min(event.offsetX + 14, canvas.clientWidth - $('tip').offsetWidth - 4)}px`;
  $('tip').style.top = `${Math.max(0, event.offsetY - 32)}px`;
}

function listenToPointer() {
  let grip;
  canvas.onpointerdown = event => {
    grip = camera && { x: event.offsetX, y: event.offsetY, camera, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = event => {
    showTip(event, camera && !grip && pick(event));
    if (!grip) return;
    const [dx, dy, { scale }] = [event.offsetX - grip.x, event.offsetY - grip.y, lens(canvas, grip.camera)];
    grip.hasMoved ||= Math.hypot(dx, dy) > 4;
    if (grip.hasMoved) move({ ...grip.camera, u: grip.camera.u - dx / scale, v: grip.camera.v - dy / scale }, { follow: null });
  };
  canvas.onpointerup = event => {
    if (grip && camera && !grip.hasMoved) go({ actor: pick(event)?.id });
    grip = null;
  };
  canvas.onpointercancel = () => (grip = null);
  canvas.onpointerleave = event => showTip(event, null);
  canvas.addEventListener('wheel', event => {
    event.preventDefault();
    if (!camera) return;
    // The place under the pointer stays there.
    const [view, factor] = [lens(canvas, camera), Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.0015))];
    const [u, v] = [view.u(event.offsetX), view.v(event.offsetY)];
    move({ u: u + (camera.u - u) * factor, v: v + (camera.v - v) * factor, span: camera.span * factor });
  }, { passive: false });
}
