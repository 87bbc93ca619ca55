import { toast } from '../components';
import { attempt } from './attempt';

/** `what` names the text in the confirmation: "Link". */
export async function copyText(text: string, what: string): Promise<void> {
  if (await attempt(() => navigator.clipboard.writeText(text))) toast(`${what} copied`);
}
