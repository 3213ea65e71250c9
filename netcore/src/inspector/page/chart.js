// A chart over time, whose legend reads the latest values, or those under the pointer.

import { dot, h, ink, patch, pen } from './dom.js';
import { round } from './format.js';

const [LEFT, TOP, BOTTOM] = [58, 12, 18];

export class Chart {
  /** The axis reaches at least `least`, so that noise does not look like a real change. */
  constructor(figure, { format, least, hint, isStacked }) {
    Object.assign(this, { format, least, isStacked, caption: h('figcaption', { title: hint }) });
    this.canvas = h('canvas', { 'aria-hidden': true });
    figure.append(this.caption, h('div', { class: 'stage' }, this.canvas));
    this.canvas.onpointermove = event => this.point(event.offsetX);
    this.canvas.onpointerleave = () => this.point(null);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** A series is `{ name, colour, values }`. One that `isAside` is only read out. Null is a gap. */
  show(title, times, series) {
    Object.assign(this, { title, times, series: series.filter(Boolean) });
    this.draw();
  }

  point(x) {
    this.pointer = x;
    this.draw();
  }

  draw() {
    if (!this.times || !this.canvas.clientWidth) return;
    const { context, width, height } = pen(this.canvas);
    const { times } = this;
    const [now, lines] = [times.at(-1) ?? 0, this.lines()];
    const span = [30, 60, 120].find(span => now - (times[0] ?? 0) <= span) ?? 120;
    const highest = Math.max(this.least, ...lines.flatMap(line => line.tops));
    const step = round(highest / (height > 140 ? 4 : 2.5));
    const top = step * Math.ceil(highest / step - 1e-6);
    const x = time => width - 4 - ((now - time) / span) * (width - 4 - LEFT);
    const y = value => height - BOTTOM - (value / top) * (height - TOP - BOTTOM);

    const [dim, rule] = [ink('dim'), ink('line')];
    context.textAlign = 'right';
    for (let level = 0; level * step <= top * 1.001; level++) {
      const at = Math.round(y(level * step));
      context.fillStyle = rule;
      context.fillRect(LEFT, at, width - LEFT, 1);
      context.fillStyle = dim;
      context.fillText(level ? this.format(level * step) : '0', LEFT - 8, at + 4);
    }
    for (const [ago, align] of [[span, 'left'], [span / 2, 'center'], [0, 'right']]) {
      context.textAlign = align;
      context.fillText(ago ? `${ago} s ago` : 'now', x(now - ago), height - 3);
    }

    context.beginPath();
    context.rect(LEFT, 0, width, height);
    context.clip();
    for (const line of lines) this.trace(context, line, at => x(times[at]), y);

    const distances = times.map(time => Math.abs(x(time) - this.pointer));
    const at = this.pointer == null ? times.length - 1 : distances.indexOf(Math.min(...distances));
    context.fillStyle = dim;
    if (this.pointer != null) context.fillRect(x(times[at]), TOP, 1, height - TOP - BOTTOM);
    const entry = ({ name, colour, values }) =>
      h('span', {}, colour && dot(colour), name, h('b', {}, this.format(values[at])));
    patch(this.caption, h('h2', {}, this.title), h('div', { class: 'legend' }, this.series.map(entry)));
  }

  lines() {
    let floors = this.times.map(() => 0);
    return this.series.filter(it => !it.isAside).map(({ colour, values }, place) => {
      const tops = values.map((value, at) => (value == null ? null : value + floors[at]));
      const line = { colour, tops, floors, fill: this.isStacked ? 0.75 : place ? 0 : 0.12 };
      if (this.isStacked) floors = tops;
      return line;
    });
  }

  trace(context, { colour, tops, floors, fill }, x, y) {
    context.fillStyle = context.strokeStyle = ink(colour);
    Object.assign(context, { lineWidth: 1.5, lineJoin: 'round' });
    for (const stretch of stretches(tops)) {
      context.beginPath();
      stretch.forEach(at => context.lineTo(x(at), y(tops[at])));
      if (!this.isStacked) context.stroke();
      stretch.toReversed().forEach(at => context.lineTo(x(at), y(floors[at])));
      context.globalAlpha = fill;
      context.fill();
      context.globalAlpha = 1;
    }
  }
}

/** The indices of each run of values without a gap. */
function stretches(values) {
  const runs = [[]];
  values.forEach((value, at) => (value == null ? runs.push([]) : runs.at(-1).push(at)));
  return runs.filter(run => run.length);
}
