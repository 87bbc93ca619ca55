import { waitFor } from './wait.mjs';

const WATCHER = 'org.kde.StatusNotifierWatcher';
const MENU = {
  path: '/org/ayatana/NotificationItem/tray_icon_tray_app_sconce/Menu',
  interface: 'com.canonical.dbusmenu',
};

const unwrap = ([, [value]]) => value;

function readItem([id, entries, children]) {
  const properties = Object.fromEntries(entries.map(([name, variant]) => [name, unwrap(variant)]));
  return {
    id,
    // One underscore marks a mnemonic, and two stand for a real one.
    label: properties.label?.replace(/_(_?)/g, '$1'),
    enabled: properties.enabled ?? true,
    checked: properties['toggle-state'] === 1,
    children: children.map(unwrap).map(readItem),
  };
}

/** The app's tray menu, read and clicked over D-Bus as a panel does. */
export class Tray {
  #bus;
  #appPid;

  constructor(bus, appPid) {
    this.#bus = bus;
    this.#appPid = appPid;
  }

  /** Stands in for a desktop's panel. Without it nothing would show the icon. */
  async startHost() {
    const watcher = { IsStatusNotifierHostRegistered: true, RegisterStatusNotifierItem() {} };
    this.#bus.serve(watcher, '/StatusNotifierWatcher', {
      name: WATCHER,
      methods: { RegisterStatusNotifierItem: ['s', ''] },
      properties: { IsStatusNotifierHostRegistered: 'b' },
      signals: {},
    });
    await this.#bus.ask('RequestName', 'su', WATCHER, 0);
  }

  async stopHost() {
    await this.#bus.ask('ReleaseName', 's', WATCHER);
  }

  /** The app has several connections, and only GLib's serves the menu. */
  async #call(member, signature, ...body) {
    const calls = (await this.#bus.ask('ListNames'))
      .filter((name) => name.startsWith(':'))
      .map(async (destination) => {
        const pid = await this.#bus.ask('GetConnectionUnixProcessID', 's', destination);
        if (pid !== this.#appPid()) throw new Error('Another program');
        return this.#bus.call({ ...MENU, destination, member, signature, body });
      });
    const silence = new Promise((_, reject) =>
      setTimeout(reject, 5000, new Error('The app serves no tray menu.')).unref(),
    );
    return Promise.race([Promise.any(calls), silence]);
  }

  /** `[{label, enabled, checked}]`, top to bottom, without separators. */
  async items() {
    const [, layout] = await waitFor('the tray menu', () =>
      this.#call('GetLayout', 'iias', 0, -1, []),
    );
    return readItem(layout).children.filter((item) => item.label !== undefined);
  }

  async labels() {
    return (await this.items()).map((item) => item.label);
  }

  /** Waits for the item whose label equals the string or matches the pattern. */
  item(label) {
    return waitFor(`the tray item ${label}`, async () => {
      const items = await this.items();
      const found = items.find((item) =>
        label instanceof RegExp ? label.test(item.label) : item.label === label,
      );
      if (!found) throw new Error(`The tray has: ${items.map((item) => item.label).join(' | ')}`);
      return found;
    });
  }

  async click(label) {
    // The menu may be replaced between reading and clicking, which makes the call fail.
    await waitFor(`a click on the tray item ${label}`, async () => {
      const { id } = await this.item(label);
      await this.#call('Event', 'isvu', id, 'clicked', ['s', ''], 0);
      return true;
    });
  }
}
