import { events, type Topic } from '../bindings';

type Listener = (topics: Topic[]) => void;

const listeners = new Set<Listener>();

/** Awaited before the first fetch, so that no change falls between the two. */
export async function listenForChanges(): Promise<void> {
  await events.changed.listen(({ payload }) => {
    for (const listener of [...listeners]) listener(payload);
  });
}

/** Calls back when something that `concerns` the caller changes. Returns the way to stop. */
export function onChange(concerns: (topic: Topic) => boolean, callback: () => void): () => void {
  const listener: Listener = (topics) => {
    if (topics.some((topic) => topic.type === 'everything' || concerns(topic))) callback();
  };
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function about(...types: Topic['type'][]): (topic: Topic) => boolean {
  return (topic) => types.includes(topic.type);
}
