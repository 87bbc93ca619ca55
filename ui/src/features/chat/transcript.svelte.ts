import { onChange } from '../../app/changes';
import { toAppError } from '../../app/errors';
import {
  commands,
  events,
  type AppError,
  type SessionId,
  type StreamUpdate,
  type TurnView,
} from '../../bindings';
import { applyUpdate } from './stream';

const PAGE = 40;

/** A chat's latest turns, kept current as replies stream. It stops with its component. */
export class Transcript {
  turns = $state.raw<TurnView[]>();
  error = $state.raw<AppError>();
  /** How many turns come before those shown. New turns never push a shown one out. */
  earlier = $state(0);

  readonly #id: SessionId;
  #first: number | undefined;
  #total = 0;
  #fetching: Promise<void> | undefined;
  #stale = false;
  #heardMeanwhile: StreamUpdate[] = [];

  constructor(id: SessionId) {
    this.#id = id;
    $effect(() => {
      const listening = events.streamed.listen(({ payload }) => this.#hear(payload));
      void listening.then(this.refresh);
      return () => void listening.then((stop) => stop());
    });
    $effect(() =>
      onChange(
        (topic) => topic.type === 'transcript' && topic.id === id,
        () => void this.refresh(),
      ),
    );
  }

  /** One fetch at a time; asking during one brings another after it. */
  readonly refresh = (): Promise<void> => {
    this.#stale = true;
    return (this.#fetching ??= this.#fetchUntilCurrent());
  };

  showEarlier(): Promise<void> {
    this.#first = Math.max(0, this.earlier - PAGE);
    return this.refresh();
  }

  async #fetchUntilCurrent(): Promise<void> {
    while (this.#stale) {
      this.#stale = false;
      this.#heardMeanwhile = [];
      try {
        await this.#fetch();
        this.error = undefined;
      } catch (thrown) {
        this.error = toAppError(thrown);
      }
    }
    this.#fetching = undefined;
  }

  async #fetch(): Promise<void> {
    const shown = this.#total - (this.#first ?? 0);
    const { items, total } = await commands.transcriptGet(this.#id, shown + PAGE, null);
    const skipped = total - items.length;
    this.#first ??= skipped;
    this.#total = total;
    this.earlier = Math.max(this.#first, skipped);
    this.turns = items.slice(this.earlier - skipped);
    for (const update of this.#heardMeanwhile) this.#apply(update);
  }

  #hear(update: StreamUpdate): void {
    if (update.session !== this.#id) return;
    if (this.#fetching) this.#heardMeanwhile.push(update);
    else this.#apply(update);
  }

  #apply(update: StreamUpdate): void {
    const turns = applyUpdate(this.turns ?? [], update);
    if (turns) this.turns = turns;
    else void this.refresh();
  }
}
