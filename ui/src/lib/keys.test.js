import { expect, test } from 'vitest';
import { isEnter, isEscape, shortcutLabel } from './keys';

test.each([
  [{ key: 'Enter', keyCode: 13 }, true],
  [{ key: 'Enter', keyCode: 13, shiftKey: true }, false],
  [{ key: 'Enter', keyCode: 13, isComposing: true }, false],
  [{ key: 'Enter', keyCode: 229, isComposing: false }, false],
  [{ key: 'a', keyCode: 65 }, false],
])('isEnter(%o) is %s', (event, expected) => {
  expect(isEnter(event)).toBe(expected);
});

test('Escape inside an IME is left to it', () => {
  expect([27, 229].map((keyCode) => isEscape({ key: 'Escape', keyCode }))).toEqual([true, false]);
});

test('shortcuts are written as the platform does', () => {
  expect(shortcutLabel('Mod+Shift+K', true)).toBe('⌘⇧K');
  expect(shortcutLabel('Mod+Shift+K', false)).toBe('Ctrl Shift K');
});
