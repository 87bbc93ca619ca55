import { toastError } from '../components';

/** Runs a command that has no form to show its error in. Resolves to whether it went through. */
export async function attempt(command: Promise<unknown> | (() => unknown)): Promise<boolean> {
  try {
    await (typeof command === 'function' ? command() : command);
    return true;
  } catch (thrown) {
    toastError(thrown);
    return false;
  }
}
