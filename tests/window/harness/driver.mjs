import { freePort, Program } from './processes.mjs';
import { PATIENCE } from './wait.mjs';

/** A WebDriver session on an app that the test started itself, so that it can signal it and see it end. */
export class Driver {
  #program;
  #url;

  async attach(app, inspectorAddress) {
    const port = await freePort();
    this.#program = new Program(
      'WebKitWebDriver',
      [`--port=${port}`, `--target=${inspectorAddress}`],
      {
        PATH: process.env.PATH,
      },
    );
    this.#url = `http://127.0.0.1:${port}`;
    await this.#program.waitFor('WebDriver to listen', () => this.send('GET', '/status'));
    const capabilities = { alwaysMatch: { timeouts: { script: PATIENCE * 2 } } };
    const { sessionId } = await app.waitFor('a WebDriver session', () =>
      this.send('POST', '/session', { capabilities }),
    );
    this.#url += `/session/${sessionId}`;
  }

  async stop() {
    await this.#program?.stop();
  }

  async send(method, path, body) {
    const signal = AbortSignal.timeout(PATIENCE * 3);
    const response = await fetch(this.#url + path, { method, body: JSON.stringify(body), signal });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebDriver ${path}: ${value.error}. ${value.message}`);
    return value;
  }
}
