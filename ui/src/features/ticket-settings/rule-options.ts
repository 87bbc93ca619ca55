import type { Option } from '../../components';
import { KNOWN_ORIGINS, originName } from '../chat/activity';

export const ORIGINS: Option[] = KNOWN_ORIGINS.map((value) => ({
  value,
  label: originName(value),
}));

export const CHANNEL_KINDS: Option[] = [
  { value: 'dm', label: 'Direct message' },
  { value: 'channel', label: 'Channel' },
  { value: 'thread', label: 'Thread' },
];

export const RULE_ORIGINS = [{ value: '*', label: 'Any origin' }, ...ORIGINS];
export const RULE_KINDS = [{ value: '', label: 'Any kind' }, ...CHANNEL_KINDS];

export const TESTS: Option[] = [
  { value: '', label: 'Any message' },
  { value: 'contains', label: 'Contains' },
  { value: 'regex', label: 'Matches regex' },
];
