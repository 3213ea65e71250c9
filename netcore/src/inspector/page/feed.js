// Keeps asking for one thing, a request at a time.

import { isReplay, state } from './state.js';

const feeds = [];
let isFrozen = false;

export const frozen = () => isFrozen;

export function freeze(on) {
  isFrozen = on;
  feeds.forEach(feed => feed.fetch());
}

/** Has each feed whose question has changed ask it now. */
export const refresh = () => feeds.forEach(feed => feed.url() !== feed.asked && feed.fetch());

/** A URL of the API. */
export function api(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  return `api/v1/${path}?${new URLSearchParams(given)}`;
}

/** In a replay, the parameter that names the chosen moment. */
export const moment = () => (isReplay() ? { at: Math.max(0, Number(state.at) || 0) } : {});

export class Feed {
  /**
   * `url` gives what to ask for, or nothing while the answer is not on show. `show` gets the answer, or
   * else null and `{ status, message }`, whose status is 0 if nobody answered. `busy` is an element to
   * dim while a new question waits. A feed that `isPulse` goes on asking a replay too.
   */
  constructor({ url, show, every = 500, busy, isPulse }) {
    Object.assign(this, { url, show, every, busy, isPulse });
    feeds.push(this);
  }

  async fetch() {
    const url = this.url();
    const isRepeat = url === this.asked;
    if (this.isFetching || (isRepeat && (isFrozen || document.hidden))) return;
    clearTimeout(this.timer);
    this.asked = url;
    if (!url) return;
    this.isFetching = true;
    this.busy?.setAttribute('aria-busy', !isRepeat);
    const started = performance.now();
    const [answer, error] = await get(url);
    this.isFetching = false;
    this.busy?.setAttribute('aria-busy', false);
    try {
      if (this.url() && !(isRepeat && isFrozen)) this.show(answer, error);
    } finally {
      // A slow answer means a large world: rest as long as it took. A replay's answers never change.
      const rest = Math.max(this.every, performance.now() - started);
      if (this.url() !== url) this.fetch();
      else if (!isReplay() || [0, 503].includes(error?.status) || this.isPulse) this.timer = setTimeout(() => this.fetch(), rest);
    }
  }
}

async function get(url) {
  try {
    const response = await fetch(url);
    if (response.ok) return [await response.json()];
    return [null, { status: response.status, message: (await response.text()).trim() }];
  } catch {
    return [null, { status: 0, message: 'the game does not answer' }];
  }
}

document.addEventListener('visibilitychange', () => feeds.forEach(feed => feed.fetch()));
