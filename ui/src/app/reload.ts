import { commands } from '../bindings';
import { toast } from '../components';
import { plural } from '../lib/text';

/** Reads the data folder again, and says whether any file is still damaged. */
export async function reloadData(): Promise<void> {
  await commands.dataReload();
  const left = (await commands.overview()).problems.length;
  if (left > 0) toast(`${plural(left, 'file')} still could not be read.`, { tone: 'danger' });
  else toast('Every file was read.', { tone: 'ok' });
}
