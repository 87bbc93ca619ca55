import type { DueCounts } from '../../bindings';
import { plural } from '../../lib/text';

export function describeDue({ follow_ups, auto_resolves }: DueCounts): string {
  const effects = [
    follow_ups > 0 && `sends ${plural(follow_ups, 'follow-up')} to agents`,
    auto_resolves > 0 && `auto-resolves ${plural(auto_resolves, 'ticket')}`,
  ].filter(Boolean);
  return effects.length > 0 ? `Resuming ${effects.join(' and ')} at once.` : 'Nothing is due now.';
}
