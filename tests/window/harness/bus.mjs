import dbus from '@homebridge/dbus-native';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program } from './processes.mjs';

// It names no service folders, so the bus starts no portal or other helper that would outlive the test.
const configuration = (socket) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`;

/** A D-Bus session of its own, so that the apps of parallel tests do not see each other. */
export class Bus {
  #daemon;
  #client;

  async start(folder) {
    const file = join(folder, 'bus.conf');
    writeFileSync(file, configuration(join(folder, 'bus')));
    this.#daemon = new Program(
      'dbus-daemon',
      ['--nofork', '--print-address', `--config-file=${file}`],
      {
        PATH: process.env.PATH,
      },
    );
    this.address = await this.#daemon.firstLine();
    this.#client = dbus.sessionBus({ busAddress: this.address });
  }

  async stop() {
    this.#client?.connection.stream.destroy();
    await this.#daemon?.stop();
  }

  /** Resolves to the list of values in the reply. */
  call(message) {
    return new Promise((resolve, reject) =>
      this.#client.invoke(message, (error, ...values) =>
        error ? reject(new Error(error.message)) : resolve(values),
      ),
    );
  }

  /** Calls a method of the bus itself. */
  async ask(member, signature, ...body) {
    const name = 'org.freedesktop.DBus';
    const path = '/org/freedesktop/DBus';
    const [value] = await this.call({
      destination: name,
      interface: name,
      path,
      member,
      signature,
      body,
    });
    return value;
  }

  serve(object, path, description) {
    this.#client.exportInterface(object, path, description);
  }
}
