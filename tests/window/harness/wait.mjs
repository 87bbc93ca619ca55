import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

export const PATIENCE = Number(process.env.SCONCE_TEST_PATIENCE ?? 30_000);

/** Ends a wait at once, because its condition can no longer come true. */
export class Hopeless extends Error {}

/**
 * Polls `probe` until it returns something truthy, and returns that. A probe that throws is tried
 * again, and its last error explains a timeout.
 */
export async function waitFor(what, probe, { timeout = PATIENCE } = {}) {
  const timedOut = new Error(); // Made here, so that its stack leads to the test.
  const deadline = Date.now() + timeout;
  for (let pause = 25; ; pause = Math.min(pause * 1.5, 250)) {
    let last;
    try {
      const value = await probe();
      if (value) return value;
      last = `Last seen: ${inspect(value)}`;
    } catch (error) {
      if (error instanceof Hopeless) throw error;
      last = error.message;
    }
    if (Date.now() > deadline) {
      timedOut.message = `Timed out waiting for ${what}.\n${last}`;
      throw timedOut;
    }
    await sleep(pause);
  }
}

/** Retries `assertions` until they stop throwing. */
export async function eventually(assertions, options) {
  await waitFor('these assertions to hold', async () => (await assertions(), true), options);
}
