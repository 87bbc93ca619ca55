import { commands, type Upcoming } from '../../bindings';
import { clip } from '../../lib/text';

/** The engine keeps the agent for two minutes after it was last asked to. */
const RENEW_AFTER_MS = 15_000;
/** Stepping through a board's cards must not start an agent for each. */
const SETTLE_MS = 200;
/** Enough for the rules that make a ticket of a first message. */
const TEXT_LENGTH = 2000;

/** In order, or leaving one composer could end the next one's agent. */
let calls: Promise<unknown> = Promise.resolve();

/** A failure costs only time, and the send reports whatever caused it. */
function inTurn(call: () => Promise<unknown>) {
  calls = calls.then(call).catch(() => undefined);
}

/**
 * Has the agent start while its message is typed. `upcoming` gives nothing where none is to start.
 * Call `typed` at each edit: a draft that was only restored starts nothing.
 */
export function startEarly(upcoming: (text: string) => Upcoming | undefined, text: () => string) {
  let isTyping = $state(false);
  /** Set while the agent is wanted. */
  let askedAt: number | undefined;
  const choices = $derived(isTyping && text() ? JSON.stringify(upcoming('')) : undefined);

  function ask() {
    const message = upcoming(clip(text(), TEXT_LENGTH));
    askedAt = Date.now();
    if (message) inTurn(() => commands.agentStartEarly(message));
  }

  $effect(() => {
    if (isTyping && !choices) isTyping = false;
  });

  $effect(() => {
    if (!choices) return;
    const timer = setTimeout(ask, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      if (askedAt) inTurn(commands.agentEndEarly);
      askedAt = undefined;
    };
  });

  return {
    typed(): void {
      isTyping = true;
      if (askedAt && Date.now() - askedAt > RENEW_AFTER_MS) ask();
    },
  };
}
