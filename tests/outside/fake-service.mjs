// What the stand-ins for Slack and Telegram share: a loopback server that keeps its calls and can be
// told to fail.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { waitFor } from '../window/harness/wait.mjs';

export class FakeService {
  /** `{method, args, headers, at}`, oldest first. A download's method is `file`. */
  calls = [];
  /** The bot's messages as they stand now: `{place, text, buttons, ...}`. */
  messages = [];
  #faults = [];

  async listen(t) {
    this.server = createServer(async (request, response) => {
      const body = await text(request).catch(() => undefined);
      if (body === undefined) return;
      const call = { ...this.read(request, body), headers: request.headers, at: Date.now() };
      this.calls.push(call);
      const index = this.#faults.findIndex(
        ({ method, fits }) => method === call.method && fits(call.args),
      );
      const [fault] = index < 0 ? [] : this.#faults.splice(index, 1);
      const reply = (await fault?.reply) ?? (await this.answer(call, response));
      if (reply === 'hang up') return response.destroy();
      const isRaw = typeof reply.body === 'string' || Buffer.isBuffer(reply.body);
      response.writeHead(reply.status ?? 200, reply.headers);
      response.end(isRaw ? reply.body : JSON.stringify(reply.body));
    });
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${this.server.address().port}`;
    t.after(() => this.close());
    return this;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  /**
   * The next call of `method` whose arguments fit gets `reply`: `{status, headers, body}` or
   * `'hang up'`. A promise holds the call, and one that gives nothing then lets it through.
   */
  once(method, reply, fits = () => true) {
    this.#faults.push({ method, reply, fits });
  }

  callsOf(method) {
    return this.calls.filter((call) => call.method === method);
  }

  /** Waits for `count` calls that fit, and gives all that do. */
  called(method, count = 1, fits = () => true) {
    return waitFor(`${count} calls of ${method}`, () => {
      const calls = this.callsOf(method).filter(({ args }) => fits(args));
      return calls.length >= count && calls;
    });
  }

  texts(place) {
    return this.messages.filter((one) => one.place === place).map((one) => one.text);
  }

  /** Waits for a message of the bot's that matches, and gives it. */
  says(place, pattern) {
    return waitFor(`the bot to say ${pattern}`, () => {
      const found = this.messages.find((one) => one.place === place && pattern.test(one.text));
      assert.ok(found, `It has said: ${JSON.stringify(this.texts(place)).slice(0, 2000)}`);
      return found;
    });
  }
}
