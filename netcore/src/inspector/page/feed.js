// Keeps asking for one thing, a request at a time. An answer is only ever shown for what it is about.

import { h } from './dom.js';
import { game, isReplay, state } from './state.js';

/** The longest wait between two requests, in milliseconds. */
const LONGEST_REST = 1000;

const feeds = [];
let isFrozen = false;

export const frozen = () => isFrozen;

export function freeze(on) {
  isFrozen = on;
  askAgain();
}

/** Has each feed that is not waiting for an answer ask now. */
export const askAgain = () => feeds.forEach(feed => feed.fetch());

/** Has each feed whose question has changed ask it now. */
export const refresh = () => feeds.forEach(feed => feed.url() !== feed.asked && feed.fetch());

/** A URL of the API. It names the run that the page shows, so that another game on the same port refuses it. */
export function api(path, parameters = {}) {
  const given = Object.entries({ ...parameters, run: game.run }).filter(([, value]) => value != null);
  return `api/v1/${path}?${new URLSearchParams(given)}`;
}

/** In a replay, the parameter that names the chosen moment. */
export const moment = () => (isReplay() ? { at: Math.max(0, Number(state.at) || 0) } : {});

/** What stands in for an answer that the page does not have. */
export const noAnswer = () => h('p', { class: 'empty' },
  isFrozen ? 'The page is frozen, and this was not on show then. Press Space to go on.' : 'No answer yet.');

export class Feed {
  /**
   * `url` gives what to ask for, or nothing while the answer is not on show. `about` names whose figures
   * they are, such as the player: an answer about another is dropped at once. `show` is called after each
   * request, with null or `{ status, message }`, whose status is 0 if nobody answered. `busy` is an element
   * to dim while a new question waits. A feed that `isPulse` goes on asking a replay too.
   */
  constructor({ url, about = () => null, show, every = 500, busy, isPulse }) {
    Object.assign(this, { url, about, show, every, busy, isPulse });
    feeds.push(this);
  }

  subject() {
    return JSON.stringify([game.run, this.about()]);
  }

  /** The last answer. While a new request is pending, the previous answer is shown if it is about the same thing. */
  get answer() {
    const { answer, subject, url } = this.last ?? {};
    const isLost = url !== this.url() && (isFrozen || this.failed === this.url());
    return subject === this.subject() && !isLost ? answer : undefined;
  }

  /** The refusal of the present question, if that was its last answer. */
  get error() {
    return this.failed === this.url() ? this.lastError : null;
  }

  async fetch() {
    const url = this.url();
    const isRepeat = url === this.asked;
    if (isFrozen || (isRepeat && document.hidden)) return;
    if (this.request) {
      // A new question need not wait for the repeat of an old one.
      if (!isRepeat && this.isRepeat) this.request.abort();
      return;
    }
    clearTimeout(this.timer);
    this.asked = url;
    if (!url) return;

    const request = new AbortController();
    const subject = this.subject();
    const started = performance.now();
    Object.assign(this, { request, isRepeat });
    this.busy?.setAttribute('aria-busy', !isRepeat);
    const [answer, error] = await get(isRepeat && this.last?.url === url ? `${url}&refresh=1` : url, request.signal);
    this.request = null;
    this.busy?.setAttribute('aria-busy', false);
    try {
      if (this.url() && !isFrozen && !request.signal.aborted) {
        if (answer) this.last = { answer, subject, url };
        Object.assign(this, { failed: error && url, lastError: error });
        this.show(error);
      }
    } finally {
      // A slow answer means a large world, so rest as long as it took. A replay's answers never change.
      const rest = Math.max(this.every, Math.min(LONGEST_REST, performance.now() - started));
      if (this.url() !== url || request.signal.aborted) this.fetch();
      else if (!isReplay() || [0, 503].includes(error?.status) || this.isPulse) this.timer = setTimeout(() => this.fetch(), rest);
    }
  }
}

async function get(url, signal) {
  try {
    const response = await fetch(url, { signal });
    if (response.ok) return [await response.json(), null];
    return [null, { status: response.status, message: (await response.text()).trim() }];
  } catch {
    return [null, { status: 0, message: 'the game does not answer' }];
  }
}

document.addEventListener('visibilitychange', askAgain);
