import { rights } from '../../app/rights.svelte';

const SECTIONS = [
  { value: 'general', label: 'General' },
  { value: 'providers', label: 'Providers' },
  { value: 'runners', label: 'Runners' },
  { value: 'presets', label: 'Presets' },
  { value: 'people', label: 'People' },
  { value: 'tools', label: 'Agent tools' },
  { value: 'widgets', label: 'Widgets' },
  { value: 'channels', label: 'Channels' },
  { value: 'devices', label: 'Devices' },
  { value: 'api', label: 'API' },
  { value: 'import', label: 'Import' },
] as const;

/** The owner's page below General. It has no tab. */
export const DISK_SPACE = 'space';

/** Those that the viewer may use. Another person has only their own device. */
export function settingsSections(): (typeof SECTIONS)[number][] {
  if (!rights.is_owner) return SECTIONS.filter(({ value }) => value === 'devices');
  return SECTIONS.filter(({ value }) => rights.may_run_commands || value !== 'import');
}

export const THEMES = [
  { value: 'system', label: 'System' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
] as const;
