import { toAppError } from '../../../app/errors';
import { commands, type AppError, type SpaceView } from '../../../bindings';

/** Outlives the page, so that the last figures show while a large folder is measured again. */
class Measurement {
  value = $state.raw<SpaceView>();
  error = $state.raw<AppError>();
  busy = $state(false);

  #isOutdated = false;

  /** Only one runs at a time. One that is asked for meanwhile follows it. */
  readonly take = async (): Promise<void> => {
    this.#isOutdated = true;
    if (this.busy) return;
    this.busy = true;
    while (this.#isOutdated) {
      this.#isOutdated = false;
      this.error = undefined;
      try {
        this.value = await commands.spaceMeasure();
      } catch (thrown) {
        this.error = toAppError(thrown);
      }
    }
    this.busy = false;
  };
}

export const measurement = new Measurement();
