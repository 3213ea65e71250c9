// Numbers as text. A missing one is a dash.

const orDash = format => value => (value == null ? '–' : format(value));
const three = value => String(Number(value.toPrecision(3)));

export const count = orDash(value => Math.round(value).toLocaleString('en'));
export const decimal = orDash(value => (value >= 100 ? count(value) : String(Number(value.toFixed(1)))));
export const length = orDash(value => value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 }));
export const percent = orDash(value => `${decimal(value * 100)}%`);

export const bytes = orDash(value => {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(value * 1.0005) / 3)));
  return `${power ? three(value / 1000 ** power) : decimal(value)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
});

export const rate = orDash(value => `${bytes(value)}/s`);

export const time = orDash(seconds => {
  if (seconds === 0) return '0';
  if (seconds < 0.0009995) return `${Math.round(seconds * 1e6)} µs`;
  return seconds < 0.9995 ? `${three(seconds * 1000)} ms` : `${three(seconds)} s`;
});

/** `1:05.25` */
export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, '0')}`;
}

export const place = at => at.map(length).join(' · ');

/** The least of 1, 2 or 5 times a power of ten that reaches `value`. */
export function round(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 5, 10].find(step => step * unit >= value * 0.999999);
}
