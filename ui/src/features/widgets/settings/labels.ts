import type { WidgetForm } from '../../../bindings';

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
