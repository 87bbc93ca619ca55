import type { ProviderView } from '../../bindings';
import type { Option } from '../../components';

/** Its first health check has not ended, so nothing can be said against it yet. */
const isUnchecked = (view: ProviderView) => !view.provider.disabled && view.health === null;
const mayWork = (view: ProviderView) => view.available || isUnchecked(view);

function isUnavailable(providers: ProviderView[] | undefined, key: string): boolean {
  return providers !== undefined && !providers.some((view) => view.key === key && mayWork(view));
}

/** The healthy instances, and the saved value whatever its health. */
export function providerOptions(providers: ProviderView[] | undefined, saved: string): Option[] {
  const options = (providers ?? [])
    .filter((view) => view.available)
    .map(({ key }) => ({ value: key, label: key }));
  if (!saved || options.some((option) => option.value === saved)) return options;
  const label = isUnavailable(providers, saved) ? `${saved} (unavailable)` : saved;
  return [{ value: saved, label }, ...options];
}

/** What a new chat runs on, unless the person chooses. `null` leaves it to the engine. */
export function startingProvider(
  providers: ProviderView[] | undefined,
  projectDefault: string | null,
): string | null {
  if (projectDefault && !isUnavailable(providers, projectDefault)) return projectDefault;
  return providers?.find((view) => view.available)?.key ?? projectDefault;
}

export function noneReady(providers: ProviderView[] | undefined): boolean {
  return providers !== undefined && !providers.some(mayWork);
}

/** The CLIs that are closest to working: those that are installed, else the first. */
export function worthMending(providers: ProviderView[]): ProviderView[] {
  const checked = providers.filter((view) => view.health);
  const installed = checked.filter((view) => view.health?.state !== 'not_found');
  return installed.length > 0 ? installed : checked.slice(0, 1);
}
