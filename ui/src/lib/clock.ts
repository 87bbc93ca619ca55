import { createSubscriber } from 'svelte/reactivity';

const TICK_MS = 20_000;

const subscribe = createSubscriber((update) => {
  const timer = setInterval(update, TICK_MS);
  return () => clearInterval(timer);
});

/** The time in milliseconds. Reactive: all readers share one timer, which runs only for them. */
export function now(): number {
  subscribe();
  return Date.now();
}
