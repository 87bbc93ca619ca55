import type { PolicyView, Reaches, WidgetMode } from '../../bindings';

export const MODES: Record<WidgetMode, { label: string; hint: string }> = {
  secure: { label: 'Secure', hint: 'Widgets run their own scripts, and reach no network.' },
  unsecure: {
    label: 'Unsecure',
    hint: 'Widgets reach any https host, and could send it the files in a chat’s folder.',
  },
  custom: { label: 'Custom', hint: 'Choose what widgets load, and from where.' },
};

export const DIRECTIVES: { key: keyof Reaches; act: string }[] = [
  { key: 'frame_src', act: 'embed pages from' },
  { key: 'img_src', act: 'load images from' },
  { key: 'media_src', act: 'play audio and video from' },
  { key: 'connect_src', act: 'exchange data with' },
  { key: 'script_src', act: 'run scripts from' },
];

const POPUPS = {
  blocked: 'Cannot open popups',
  asked: 'Can open links in your browser, if you agree each time',
  opened: 'Can open any link in your browser',
};

export interface Ability {
  allowed: boolean;
  text: string;
}

/** What a widget can and cannot do under a policy, with what it can do first. */
export function abilities({ reaches, popups, hosts }: PolicyView): Ability[] {
  const listed = new Intl.ListFormat('en').format(
    hosts.map((host) => host.replace('https://', '')),
  );
  const places = { block: 'the web', list: listed, all: 'any https host' };
  const all = [
    { allowed: true, text: 'Can run its own scripts, and read files in the chat’s folder' },
    ...DIRECTIVES.map(({ key, act }) => {
      const allowed = reaches[key] !== 'block';
      return { allowed, text: `${allowed ? 'Can' : 'Cannot'} ${act} ${places[reaches[key]]}` };
    }),
    { allowed: popups !== 'blocked', text: POPUPS[popups] },
    { allowed: false, text: 'Cannot use Sconce, or read other files' },
  ];
  return all.toSorted((one, other) => Number(other.allowed) - Number(one.allowed));
}
