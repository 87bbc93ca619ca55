import { attempt } from '../../app/attempt';
import { commands } from '../../bindings';
import { toast } from '../../components';

/** Outlives the settings page, since a large folder takes a while. */
class Backup {
  busy = $state(false);

  readonly save = async (): Promise<void> => {
    if (this.busy) return toast('A backup is under way');
    this.busy = true;
    await attempt(async () => {
      const summary = await commands.backupSave();
      if (summary) toast(summary, { tone: 'ok' });
    });
    this.busy = false;
  };
}

export const backup = new Backup();
