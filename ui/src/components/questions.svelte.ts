import { untrack } from 'svelte';
import type { ButtonVariant } from './types';

interface Question<Value extends string> {
  title: string;
  message?: string;
  choices: { value: Value; label: string; variant?: ButtonVariant }[];
  cancelLabel?: string;
}

interface OpenQuestion extends Question<string> {
  answer(value?: string): void;
}

let waiting = $state.raw<OpenQuestion[]>([]);

export const currentQuestion = (): OpenQuestion | undefined => waiting[0];

/** Resolves to the chosen value, or to nothing when dismissed. Questions wait their turn. */
export function ask<const Value extends string>(
  question: Question<Value>,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const open: OpenQuestion = {
      ...question,
      answer(value) {
        waiting = waiting.filter((other) => other !== open);
        resolve(value as Value | undefined);
      },
    };
    waiting = [...untrack(() => waiting), open];
  });
}

/** A question with one action beside Cancel. */
export async function confirmAction({
  action,
  danger,
  ...text
}: {
  title: string;
  message?: string;
  action: string;
  danger?: boolean;
}): Promise<boolean> {
  const variant = danger ? 'danger' : 'primary';
  return (await ask({ ...text, choices: [{ value: 'yes', label: action, variant }] })) === 'yes';
}
