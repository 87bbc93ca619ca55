import { createContext } from 'svelte';
import { commands } from '../bindings';
import { about } from './changes';
import { Live } from './live.svelte';

/** What nearly every page needs, fetched once for all of them. */
export class Shared {
  readonly overview = new Live(commands.overview);
  readonly projects = new Live(commands.projectList, about('chats'));
  readonly people = new Live(commands.personList);
  readonly presets = new Live(commands.presetList);
  readonly providers = new Live(commands.providerList, about('providers'));
  readonly pool = new Live(commands.poolStatus, about('chats'));
}

export const [useShared, provideShared] = createContext<Shared>();
