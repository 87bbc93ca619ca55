import type { SpaceKind } from '../../../bindings';

/** Where the files are. Each place has one colour on the whole page. */
export const PLACES = {
  data: { label: 'Data folder', tone: 'accent' },
  worktrees: { label: 'Worktrees', tone: 'info' },
  repositories: { label: 'In your repositories', tone: 'neutral' },
} as const;

export function placeOf(kind: SpaceKind): (typeof PLACES)[keyof typeof PLACES] {
  if (kind === 'worktrees') return PLACES.worktrees;
  return kind === 'checkpoints' || kind === 'kept_work' ? PLACES.repositories : PLACES.data;
}
