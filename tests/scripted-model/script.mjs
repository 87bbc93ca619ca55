// Decides what the model says next, from the conversation alone. CLIs retry and send side requests,
// so nothing here depends on the order of calls. The verbs are listed in server.mjs.

const STEP = /^(TEXT|THINK|TOOL|SHELL|WRITE|BACKGROUND|SLOW|FAIL)(?: (.*))?$/s;
const TOOL_VERBS = ['TOOL', 'SHELL', 'WRITE', 'BACKGROUND'];

// What Sconce and the CLIs put in the user's messages that the user did not type.
const NOT_TYPED =
  /<(earlier-conversation|sconce-instructions|system-reminder|task-notification|environment_context|session_context|turn_aborted)>.*?<\/\1>|\[Request interrupted by user[^\]]*\]/gs;

const typed = (entry) => (entry.role === 'user' ? entry.text.replace(NOT_TYPED, '').trim() : '');

function parseSteps(lines) {
  return lines.flatMap((line) => {
    const [, verb, rest = ''] = STEP.exec(line) ?? [];
    return verb ? [{ verb, rest }] : [];
  });
}

/** Throws unless `rules` is `[{when, steps}]` and every step starts with a verb. */
export function checkRules(rules) {
  if (!Array.isArray(rules)) throw new Error('A script is an array of {when, steps}.');
  for (const { when, steps } of rules) {
    if (when !== null && typeof when !== 'string') throw new Error('"when" is a string or null.');
    if (!Array.isArray(steps)) throw new Error('"steps" is an array of strings.');
    const unknown = steps.find((step) => !STEP.test(step));
    if (unknown !== undefined) throw new Error(`This step has no known verb: ${unknown}`);
  }
  return rules;
}

function stepsFor(message, rules) {
  const inline = parseSteps(message.split(/\r?\n/));
  if (inline.length > 0) return inline;
  const rule = rules.find(({ when }) => when === null || message.includes(when));
  return rule ? parseSteps(rule.steps) : [{ verb: 'TEXT', rest: `You said: ${message}` }];
}

/** A model call ends at each tool step. The last group holds what follows the last tool. */
function groupByCall(steps) {
  const groups = [[]];
  for (const step of steps) {
    groups.at(-1).push(step);
    if (TOOL_VERBS.includes(step.verb)) groups.push([]);
  }
  return groups;
}

function splitFirstWord(text) {
  const [, first, rest] = /^(\S*) ?(.*)$/s.exec(text);
  return [first, rest];
}

/** At least two deltas for two words, and never so many that a long text is slow to stream. */
function deltas(text) {
  const words = text.split(/(?<=\s)(?=\S)/);
  const size = Math.ceil(words.length / 40);
  return Array.from({ length: Math.ceil(words.length / size) }, (_, i) =>
    words.slice(i * size, (i + 1) * size).join(''),
  );
}

const say = (text) => ({ type: 'text', deltas: deltas(text) });

const SHELL_TOOLS = {
  Bash: (command, background) => ({ command, run_in_background: background }),
  exec_command: (cmd, background) => ({ cmd, yield_time_ms: background ? 250 : 30000 }),
  run_shell_command: (command, background) => ({ command, is_background: background }),
  bash: (command, background) => ({
    command: background ? `(${command}) >/dev/null 2>&1 &` : command,
    description: 'Run a command',
  }),
};

function patchCommand(path, content) {
  const added = content.split('\n').map((line) => `+${line}`);
  const patch = ['*** Begin Patch', `*** Add File: ${path}`, ...added, '*** End Patch'].join('\n');
  return `apply_patch <<'PATCH'\n${patch}\nPATCH`;
}

const WRITE_TOOLS = {
  Write: (path, content) => ({ file_path: path, content: `${content}\n` }),
  exec_command: (path, content) => ({ cmd: patchCommand(path, content) }),
  write_file: (path, content) => ({ file_path: path, content: `${content}\n` }),
  write: (path, content) => ({ filePath: path, content: `${content}\n` }),
};

function toolCall({ verb, rest }, tools) {
  const call = (tool, args) =>
    tool
      ? { type: 'call', ...tool, args: args(tool.name) }
      : say(`No tool is offered for: ${verb} ${rest}`);
  const among = (table) => tools.find(({ name }) => Object.hasOwn(table, name));
  const [first, remainder] = splitFirstWord(rest);
  if (verb === 'WRITE')
    return call(among(WRITE_TOOLS), (name) => WRITE_TOOLS[name](first, remainder));
  if (verb !== 'TOOL')
    return call(among(SHELL_TOOLS), (name) => SHELL_TOOLS[name](rest, verb === 'BACKGROUND'));
  const isWanted = ({ name, namespace = '' }) =>
    new RegExp(`sconce(_chat)?_*${first}$`).test(namespace + name);
  return call(tools.find(isWanted), () => JSON.parse(remainder || '{}'));
}

function block(step, tools) {
  if (step.verb === 'TEXT') return say(step.rest);
  if (step.verb === 'SLOW') return { ...say(step.rest), hold: true };
  if (step.verb === 'THINK') return { ...say(step.rest), type: 'thinking' };
  return toolCall(step, tools);
}

/**
 * @param request `{messages: [{role: 'user' | 'assistant' | 'tool' | 'system', text}], tools: [{name, namespace?}]}`
 * @returns `{status}` to fail, else `{blocks}`, each `{type: 'text' | 'thinking', deltas, hold?}` or
 *   `{type: 'call', name, namespace?, args}`
 */
export function nextReply({ messages, tools }, rules) {
  // Requests for titles and summaries offer no tools.
  if (tools.length === 0) return { blocks: [say('Scripted title')] };

  const start = messages.findLastIndex(typed);
  const since = messages.slice(start + 1);
  const results = since.filter(({ role }) => role === 'tool');
  const steps =
    groupByCall(stepsFor(start < 0 ? '' : typed(messages[start]), rules))[results.length] ?? [];

  const failure = steps.find(({ verb }) => verb === 'FAIL');
  if (failure) return { status: Number(failure.rest) || 400 };
  if (steps.length === 0) return { blocks: [say(`The tool said: ${results.at(-1).text}`)] };
  return { blocks: steps.map((step) => block(step, tools)) };
}
