import type { Diff, DiffScope } from '../../bindings';
import type { Option } from '../../components';
import { clip } from '../../lib/text';
import { fullTime } from '../../lib/time';

interface ScopeOption extends Option {
  scope: DiffScope;
}

export const valueOf = (scope: DiffScope): string =>
  scope.type === 'turn' ? `${scope.chat} ${scope.turn}` : scope.type;

/** The latest turn comes first. `chosen` is among them even if it has been rewound since. */
export function scopeOptions(all: Diff | undefined, chosen: DiffScope): ScopeOption[] {
  const option = (scope: DiffScope, label: string) => ({ scope, label, value: valueOf(scope) });
  const turns = (all?.turns ?? []).map(({ chat, turn, label, at }, place) => {
    const name = all?.has_earlier_turns ? fullTime(at) : `Turn ${place + 1}`;
    return option({ type: 'turn', chat, turn }, `${name}${label && `: ${clip(label, 48)}`}`);
  });
  const options = [
    option({ type: 'all' }, 'All changes'),
    option({ type: 'uncommitted' }, 'Uncommitted'),
    { ...option({ type: 'since_looked' }, 'New since you looked'), disabled: !all?.has_looked },
    ...turns.reverse(),
  ];
  const isListed = options.some(({ value }) => value === valueOf(chosen));
  return isListed ? options : [...options, option(chosen, 'One turn')];
}

/** What to say of a scope with no files. */
export const NOTHING: Record<DiffScope['type'], { title: string; description: string }> = {
  all: { title: 'Nothing has changed', description: 'What an agent changes shows here.' },
  uncommitted: {
    title: 'Nothing is uncommitted',
    description: 'Every file is as it was last committed.',
  },
  since_looked: { title: 'Nothing is new', description: 'Every file is as you last saw it.' },
  turn: { title: 'No files to show', description: 'No change is recorded for this turn.' },
};
