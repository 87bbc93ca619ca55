import type { PoolStatus } from '../../bindings';
import { plural } from '../../lib/text';

/** "2 of 4 agents · 1 queued". */
export function poolSummary({ slots_used, cap, running, queued }: PoolStatus): string {
  if (slots_used + running.length + queued.length === 0) return 'No agents running';
  // A chat that waits for a person holds no slot, so the first number leaves it out.
  const waiting = running.filter((chat) => chat.activity.state === 'waiting').length;
  return [
    cap > 0 ? `${slots_used} of ${plural(cap, 'agent')}` : plural(slots_used, 'agent'),
    queued.length > 0 && `${queued.length} queued`,
    waiting > 0 && `${waiting} waiting`,
  ]
    .filter(Boolean)
    .join(' · ');
}
