const NAME = 'org.freedesktop.Notifications';

/** Stands in for a desktop's notification server, on the test's own bus. */
export async function startNotificationServer(bus) {
  const shown = [];
  const server = {
    Notify: (_app, _replaces, _icon, title, body) => shown.push({ title, body }),
    // The bus library replaces this with one that also sends the signal.
    emit() {},
  };
  bus.serve(server, '/org/freedesktop/Notifications', {
    name: NAME,
    methods: { Notify: ['susssasa{sv}i', 'u'] },
    properties: {},
    signals: { ActionInvoked: ['us'] },
  });
  await bus.ask('RequestName', 'su', NAME, 0);
  return { shown, clickLast: () => server.emit('ActionInvoked', shown.length, 'default') };
}
