import type { AppError } from '../bindings';

/** Commands reject with an `AppError`. Anything else that is thrown gets the same shape. */
export function toAppError(thrown: unknown): AppError {
  if (typeof thrown === 'object' && thrown !== null && 'code' in thrown && 'field' in thrown) {
    return thrown as AppError;
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return { code: 'invalid', message, field: null };
}
