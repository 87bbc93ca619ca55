import type { WidgetForm, WidgetMode } from '../../../bindings';
import { DIRECTIVES, MODES } from '../policy-words';

export const LABELS: Record<keyof WidgetForm, string> = {
  overrides: 'Override the global policy',
  mode: 'Mode',
  frame_src: 'Embedded pages',
  img_src: 'Images',
  media_src: 'Audio and video',
  connect_src: 'Data requests',
  script_src: 'Scripts',
  allow_popups: 'Allow popups',
  allow_popup_escape: 'Let popups leave the sandbox',
  allowlist: 'Allowed hosts',
};

export const MODE_OPTIONS = (Object.keys(MODES) as WidgetMode[]).map((value) => ({
  value,
  ...MODES[value],
}));

export const REACHES = [
  { value: 'block', label: 'Block' },
  { value: 'list', label: 'Listed hosts' },
  { value: 'all', label: 'Any host' },
] as const;

export const CHOICES = {
  mode: MODE_OPTIONS,
  ...Object.fromEntries(DIRECTIVES.map(({ key }) => [key, REACHES])),
};
