// Checks that imports in ui/src point only downward. Usage: node ui/scripts/layers.mjs [FOLDER]
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join, posix, relative, sep } from 'node:path';

/**
 * Every folder of ui/src, and each file at its top, lowest first.
 * A file may import from its own folder and from those listed before it.
 */
const ORDER = [
  'bindings.ts', // generated commands and types
  'backend/contract',
  'backend/browser',
  'backend/window',
  'backend', // the window's implementation, or a browser's
  'styles',
  'lib', // helpers that know nothing of Sconce
  'lib/drag',
  'components', // buttons, menus, dialogs and other controls
  'app', // fetching, invalidation, drafts, forms and the router

  // Subjects that several screens show.
  'features/search', // search results, and the one that a page was opened for
  'features/people',
  'features/drafts', // the note on a draft that was restored
  'features/dependents', // what uses a provider or a preset
  'features/code', // long code and output, drawn in chunks
  'features/diff', // diffs, and the review of a ticket's or a chat's changes
  'features/usage', // tokens, prices and budgets
  'features/trust',
  'features/providers',
  'features/runners', // other machines on which tickets work
  'features/runners/settings',
  'features/presets',
  'features/permissions', // permission modes and saved grants
  'features/widgets/pages',
  'features/widgets',
  'features/widgets/settings',
  'features/integrations', // tokens, webhooks and custom buttons
  'features/channels',
  'features/push', // the installed app, and its notifications
  'features/pairing', // what a browser sees until it is paired
  'features/devices', // browser access and paired devices, in Settings
  'features/github', // a project's link, and a ticket's issue
  'features/notes',
  'features/ticket', // a ticket's fields, properties, picker and actions
  'features/ticket-links', // ticket ids in texts
  'features/chat', // a chat's link, status, menu and actions
  'features/terminal', // a ticket's shell and its run command
  'features/terminal-chats', // conversations that were held in the person's own terminal
  'features/landing', // a ticket's branch, check and landing

  // An open chat.
  'features/composer',
  'features/requests', // an agent's permission requests, plans and questions
  'features/transcript',
  'features/chat-page',

  // The other screens.
  'features/breakdown',
  'features/ticket-files',
  'features/ticket-page',
  'features/transfer', // import and export
  'features/board',
  'features/list', // the board's tickets as rows
  'features/graph', // what waits for what
  'features/views', // saved views
  'features/repeats',
  'features/ticket-settings',
  'features/needs',
  'features/welcome', // from a repository to its first ticket
  'features/projects',
  'features/settings/space', // what takes the disk's space
  'features/settings',
  'features/palette',
  'features/sidebar',

  'shell/banners',
  'shell', // the window's frame, and the page for each route
  'main.ts',
];

const SOURCE_FILE = /\.(ts|js|svelte)$/;
// A path after `from`, `import` or `import(`. One that starts with "/" starts at ui/.
const IMPORT = /\b(?:from|import)\s*\(?\s*['"`]([./][^'"`]*)['"`]/g;

const TAURI_IMPORT = /\b(?:from|import)\s*\(?\s*['"`]@tauri-apps\//;
const KNOWS_TAURI = 'backend/window';

/** The entry of `ORDER` that a file belongs to. */
function layerOf(file) {
  return file.includes('/') ? posix.dirname(file) : file;
}

/** The layer that an import names. It may leave out `.ts`, or name a folder for its index. */
function importedLayer(file, specifier, files) {
  const path = specifier.split('?')[0];
  const target = path.startsWith('/')
    ? posix.relative('/src', path)
    : posix.join(posix.dirname(file), path);
  const candidates = ['', '.ts', '.js', '/index.ts', '/index.js'].map((ending) =>
    posix.normalize(target + ending),
  );
  const found = candidates.find((candidate) => files.has(candidate));
  return found && layerOf(found);
}

/** `files` maps each path under ui/src to its text. Returns a sentence for each problem. */
export function layerProblems(files, order) {
  const layers = new Set([...files.keys()].map(layerOf));
  const problems = [
    ...[...layers]
      .filter((layer) => !order.includes(layer))
      .map((layer) => `${layer} is not in the table.`),
    ...order
      .filter((layer) => !layers.has(layer))
      .map((layer) => `${layer} is in the table, but has no files.`),
  ];
  for (const [file, text] of files) {
    const own = layerOf(file);
    if (!SOURCE_FILE.test(file) || !order.includes(own)) continue;
    if (own !== KNOWS_TAURI && TAURI_IMPORT.test(text)) {
      problems.push(`${file} imports Tauri, which only ${KNOWS_TAURI} may. Use the backend.`);
    }
    for (const [, specifier] of text.matchAll(IMPORT)) {
      const imported = importedLayer(file, specifier, files);
      if (!imported) {
        problems.push(`${file} imports ${specifier}, which is not a file of the page.`);
      } else if (order.indexOf(imported) > order.indexOf(own)) {
        problems.push(`${file} imports ${specifier}, but ${imported} is above ${own}.`);
      }
    }
  }
  return problems;
}

/** Hidden files, such as an editor's or the Finder's, are left out. */
function readFiles(root) {
  const files = new Map();
  for (const entry of readdirSync(root, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || entry.name.startsWith('.')) continue;
    const path = join(entry.parentPath, entry.name);
    files.set(relative(root, path).replaceAll(sep, '/'), readFileSync(path, 'utf8'));
  }
  return files;
}

if (realpathSync(process.argv[1]) === import.meta.filename) {
  const files = readFiles(process.argv[2] ?? join(import.meta.dirname, '../src'));
  const problems = layerProblems(files, ORDER);
  if (problems.length > 0) {
    console.error(problems.join('\n'));
    console.error('The order of the page’s folders is the table in ui/scripts/layers.mjs.');
    process.exitCode = 1;
  } else {
    console.log(`Imports point only downward in the page’s ${files.size} files.`);
  }
}
