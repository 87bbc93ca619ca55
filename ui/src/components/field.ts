import { getContext, setContext } from 'svelte';

interface ControlAttributes {
  id?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: true;
  'aria-required'?: true;
}

const FIELD = Symbol('field');

export function provideField(attributes: () => ControlAttributes): void {
  setContext(FIELD, attributes);
}

/** The attributes that tie a control to the label, hint and error of the field around it. */
export function useField(): () => ControlAttributes {
  return getContext<(() => ControlAttributes) | undefined>(FIELD) ?? (() => ({}));
}

/** Context passes through portals; a floating panel's controls are not the outer field's. */
export function leaveField(): void {
  provideField(() => ({}));
}
