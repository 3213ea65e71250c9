// Draws the map's canvas. A point is `{ id, type, u, v, visibility }`, with u to the right and v down.
// A camera is `{ u, v, span }`: the middle, and how much of the world the shorter side shows.

import { colourOf, ink, pen } from './dom.js';
import { length, round } from './format.js';

export const [ABSENT, KEPT, RELEVANT] = [0, 1, 2];

/** Between the world and the canvas's pixels. */
export function lens(canvas, camera) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const scale = Math.min(width, height) / camera.span;
  return {
    scale,
    x: u => (u - camera.u) * scale + width / 2,
    y: v => (v - camera.v) * scale + height / 2,
    u: x => (x - width / 2) / scale + camera.u,
    v: y => (y - height / 2) / scale + camera.v,
  };
}

export function plot(canvas, camera, { points, eyes, reach, chosen, flip, eyeName }) {
  const { context, width, height } = pen(canvas);
  const view = lens(canvas, camera);
  if (!(view.scale > 0)) return;
  grid(context, view, { width, height, flip });

  context.fillStyle = context.strokeStyle = ink('accent');
  for (const eye of reach ? eyes : []) {
    circle(context, view.x(eye.u), view.y(eye.v), reach * view.scale);
    context.globalAlpha = 0.06;
    context.fill();
    context.globalAlpha = 0.6;
    context.stroke();
  }
  context.globalAlpha = 1;

  const isInside = (at, end) => at > -8 && at < end + 8;
  dots(context, view, points.filter(it => isInside(view.x(it.u), width) && isInside(view.y(it.v), height)));
  eyes.forEach(eye => marker(context, view, eye, eyeName, 'accent'));
  if (chosen && !eyes.some(eye => eye.target === chosen.id)) marker(context, view, chosen, `${chosen.type} #${chosen.id}`, 'text');
}

function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function grid(context, view, { width, height, flip }) {
  const [step, rule, dim] = [round(90 / view.scale), ink('line'), ink('dim')];
  const lines = (from, size) =>
    Array.from({ length: Math.ceil(size / 90) + 1 }, (_, at) => (Math.ceil(from / step) + at) * step);
  for (const u of lines(view.u(0), width)) {
    Object.assign(context, { fillStyle: rule, globalAlpha: u ? 0.55 : 1 });
    context.fillRect(Math.round(view.x(u)), 0, 1, height);
    Object.assign(context, { fillStyle: dim, globalAlpha: 1 });
    if (view.x(u) > 56 && view.x(u) < width - 56) context.fillText(length(u || 0), view.x(u) + 4, height - 6);
  }
  for (const v of lines(view.v(0), height)) {
    Object.assign(context, { fillStyle: rule, globalAlpha: v ? 0.55 : 1 });
    context.fillRect(0, Math.round(view.y(v)), width, 1);
    Object.assign(context, { fillStyle: dim, globalAlpha: 1 });
    context.fillText(length(v * flip || 0), 6, view.y(v) - 4);
  }
}

function dots(context, view, points) {
  // The rare types are drawn last and largest, so that a crowd does not hide them.
  const types = [...Map.groupBy(points, it => it.type)].sort((a, b) => b[1].length - a[1].length);
  for (const [type, members] of types) {
    const radius = members.length > 8000 ? 0.9 : members.length > 1500 ? 1.6 : members.length > 150 ? 2.8 : 4;
    context.fillStyle = context.strokeStyle = ink(colourOf(type));
    context.lineWidth = 1.2;
    for (const { u, v, visibility } of members) {
      const [x, y] = [view.x(u), view.y(v)];
      context.globalAlpha = visibility === ABSENT ? (radius < 4 ? 0.28 : 0.45) : visibility === KEPT && radius < 2 ? 0.55 : 1;
      if (radius < 2) {
        context.fillRect(x - radius, y - radius, radius * 2, radius * 2);
        continue;
      }
      circle(context, x, y, radius);
      if (visibility === KEPT) context.stroke();
      else context.fill();
    }
  }
  context.globalAlpha = 1;
}

function marker(context, view, { u, v }, label, colour) {
  const [x, y] = [view.x(u), view.y(v)];
  context.fillStyle = context.strokeStyle = ink(colour);
  context.lineWidth = 2;
  circle(context, x, y, 8);
  context.stroke();
  context.beginPath();
  context.roundRect(x + 12, y - 9, context.measureText(label).width + 12, 18, 5);
  context.fill();
  context.fillStyle = ink('backdrop');
  context.fillText(label, x + 18, y + 4);
}
