// Every screen, and the ways from it to each dialog, menu and list. A new one gets a row here.
import { openNeed, writeData } from './automation-support.mjs';
import { waitFor } from './harness/index.mjs';

const press = (role) => (name) => (app) => app.role(role, name).first().press('Enter');
const [button, item, select] = ['button', 'menuitem', 'combobox'].map(press);
const settings = (section) => `#/settings?section=${section}`;

/** `shows` is text that comes once the screen has loaded. `first` leads on from the route. */
const screen = (name, route, shows, opens = {}, first = []) => ({
  name,
  route,
  shows,
  opens,
  first,
});

const unfold = (app) =>
  app.role('log', 'Transcript').evaluate((log) => {
    for (const summary of log.querySelectorAll('details:not([open]) > summary')) summary.click();
  });

async function showRail(app) {
  const toggle = app.role('button', 'Ticket and notes');
  if ((await toggle.attribute('aria-expanded')) === 'false') await toggle.press('Enter');
}

async function createToken(app) {
  await app.label('Name').fill('Laptop');
  await app.press('Enter');
  await app.role('button', 'Copy token').visible();
}

export function emptyScreens({ start, board }) {
  return [
    screen('first launch', `#/project/${start}`, 'No agent CLI is ready', {
      palette: [button('Search')],
      shortcuts: [(app) => app.role('button', 'Search').press('?')],
      'no agents': [button('No agents running')],
    }),
    screen('welcome', '#/welcome', 'npm'),
    screen('empty board', `#/project/${board}`, 'Untracked'),
    screen('missing ticket', `#/project/${board}?ticket=T-0000`, 'Go to the board'),
    screen('missing chat', '#/session/gone', 'This chat is not here'),
    screen('missing project', '#/project/gone', 'This project is not here'),
    screen('no usage', `#/project/${board}/usage`, 'No turns'),
    screen('no chats', '#/chats', 'No chats'),
    screen('no needs', '#/needs-you', 'Nothing needs you'),
    screen('new project', '#/new-project', 'Create project', { emoji: [button('Icon')] }),
    screen('general settings', settings('general'), 'Close to tray'),
    screen('disk space', settings('space'), 'Queued deliveries'),
    screen('missing providers', settings('providers'), 'npm', {
      'new provider': [button('Add instance')],
      'idle time': [select('Stop an idle agent')],
    }),
    screen('agent tools', settings('tools'), 'Delete a note'),
    screen('widget settings', settings('widgets'), 'Secure'),
    screen('no channels', settings('channels'), 'No channels yet', {
      kinds: [button('Add channel')],
    }),
    screen('no devices', settings('devices'), 'Paired devices'),
    screen('no tokens', settings('api'), 'Create token', {
      'new token': [button('Create token')],
      'token to copy': [button('Create token'), createToken],
    }),
    screen('Wick import', settings('import'), 'Wick'),
  ];
}

export function fullScreens({ project, ticket, chats, sheet }) {
  const [home, chat] = [`#/project/${project}`, (kind) => `#/session/${chats[kind]}`];
  const chatAction = (name) => [button('Chat actions'), item(name)];
  async function previewSheet(app) {
    await app.label('File or folder').fill(sheet);
    await app.press('Enter');
    await app.role('button', 'Import 1 ticket').visible();
  }
  const damage = (app) =>
    writeData(app, `agents/projects/${project}/tickets/T-BAD/ticket.json`, '{');
  async function search(app) {
    await app.role('combobox', 'Search or run a command').fill('Zahlung');
    await app.css('[role=option] mark').visible();
  }
  return [
    screen('board', home, 'Split the tax module', {
      'card menu': [button(`Actions for ${ticket}`), item('Assign to')],
      show: [button('Show'), item('Assignee')],
      order: [button('Order: My order')],
      'new list': [button('Import and export'), item(/^New tickets from a list/)],
      models: [select('Model')],
      'new ticket': [button('New ticket')],
      transfer: [button('Import and export')],
      import: [button('Import and export'), item('Import tickets…'), previewSheet],
      'project menu': [(app) => app.css('nav a[href*=project]').first().press('ContextMenu')],
      agents: [button(/\d+ (working|asking|idle)/)],
      results: [button('Search'), search],
    }),
    screen('untracked rail', home, 'Yours', {}, [
      button(/^Untracked/),
      button('Add a ticket to Open'),
    ]),
    screen('project chats', `${home}?section=chats`, '税の計算'),
    screen('ticket', `${home}?ticket=${ticket}`, 'See the earlier text', {
      'earlier text': [button('See the earlier text')],
      'ticket picker': [button('Add a blocker')],
      'note menu': [button('Note actions')],
      'delete ticket': [button('Ticket actions'), item('Delete ticket…')],
    }),
    screen('ticket editors', `${home}?ticket=${ticket}`, 'Add note', {}, [
      button('Edit description'),
      button('Add a note'),
    ]),
    screen('ticket’s changes', `${home}?ticket=${ticket}&section=changes`, 'retry.js', {
      'request changes': [button(/^Request changes/)],
    }),
    screen('ticket’s check', `${home}?ticket=${ticket}&section=check`, 'Set up a check'),
    screen(
      'ticket’s chat',
      `${home}?ticket=${ticket}&section=terminal`,
      'leaves the terminal',
      { 'its chats': [select('Which chat')] },
      [button('Its chat')],
    ),
    screen('chat', chat('worked'), 'Findings', {
      rewind: [button('Rewind')],
      'chat menu': chatAction('Move to project'),
      // Its dialog waits for the agent to end, and the menu would pass for it meanwhile.
      terminal: [...chatAction('Continue in terminal'), (app) => app.role('dialog').visible()],
      suggestions: [(app) => app.role('textbox', 'Message').type('@')],
      picture: [button('screen.png')],
    }),
    screen('tool calls', chat('worked'), 'Look first.', {}, [unfold]),
    screen('notes rail', chat('worked'), 'Hidden from agents', {}, [showRail]),
    screen('changes', chat('worked'), 'retry.js', {}, [
      button('Changes'),
      button(/^Comment on line/),
    ]),
    screen(
      'diagram and widget',
      chat('drawn'),
      'Widget',
      { 'full screen': [button('Full screen')] },
      [(app) => app.role('img', 'Diagram').visible()],
    ),
    screen('permission', chat('permission'), 'Deny', {
      grants: [button(/^Allowed for this chat/)],
    }),
    screen('questions', chat('question'), 'Which colour?'),
    screen('plan', chat('plan'), 'Approve'),
    screen('all chats', '#/chats', '税の計算'),
    screen('needs', '#/needs-you', 'Waiting for an answer'),
    screen('budget need', '#/needs-you', 'Change budget', { budget: [button('Change budget…')] }, [
      (app) => openNeed(app, 'budget'),
    ]),
    screen('access need', '#/needs-you', 'Admit', { 'admit as': [button('Admit as')] }, [
      (app) => openNeed(app, 'wrote to'),
    ]),
    screen('usage', `${home}/usage`, '7 days'),
    screen('project settings', `${home}/settings`, 'Delete project', {
      'delete project': [button('Delete project…')],
    }),
    screen('ticket settings', `${home}/settings?section=tickets`, 'Add webhook', {
      webhook: [button('Edit webhook')],
      'custom button': [button('Add button')],
    }),
    screen('deliveries', `${home}/settings?section=tickets`, 'Redeliver', {}, [
      button('Deliveries'),
    ]),
    screen('project widgets', `${home}/settings?section=widgets`, 'Override the global policy'),
    screen('providers', settings('providers'), 'Add instance'),
    screen('runners', settings('runners'), '4 slots', { 'new runner': [button('Add runner')] }),
    screen('presets', settings('presets'), 'reviewer', { 'new preset': [button('New preset')] }),
    screen('people', settings('people'), 'Add person', { 'new person': [button('Add person')] }),
    screen('channels', settings('channels'), 'Asking to be let in', {
      'channel menu': [button('Channel actions')],
    }),
    screen('tokens', settings('api'), 'Revoke', {
      'damaged files': [damage, button('Show files')],
    }),
  ];
}

// Toasts float too.
export const OVERLAY = ':is(.dialog, :popover-open, .ui-floating:not([role=status], [role=alert]))';

const loaded = (app) => app.css('[role=status]', { hasText: 'Loading' }).gone();

export async function show(app, { route, shows, first }) {
  await app.go(route);
  for (const step of first) await step(app);
  await waitFor(`“${shows}”`, () =>
    app.evaluate((text) => document.querySelector('main').textContent.includes(text), shows),
  );
  await loaded(app);
}

export async function open(app, steps) {
  for (const step of steps) await step(app);
  await app.css(OVERLAY).visible();
  await loaded(app);
}

/** Closes what is open with Escape alone. */
export function close(app) {
  return waitFor('Escape to close it', async () => {
    await app.press('Escape');
    return (await app.css(OVERLAY).count()) === 0;
  });
}
