import { expect, test } from 'vitest';
import { headerRows, headersOf, STORED, withRow } from './integrations';

test('a saved header is shown empty, and is kept unless a value is typed', () => {
  const [kept, replaced] = headerRows({ 'X-Kept': STORED, 'X-New': STORED });
  expect(kept.value).toBe('');
  const blank = { name: ' ', value: '', stored: false };
  expect(headersOf([kept, { ...replaced, value: 'two' }, blank])).toEqual({
    'X-Kept': STORED,
    'X-New': 'two',
  });
});

test('two headers of one name are refused, since one would be lost', () => {
  const rows = ['X-Key', 'x-key '].map((name) => ({ name, value: 'a', stored: false }));
  expect(() => headersOf(rows)).toThrow(/“x-key” is there twice/);
});

test('an edit keeps what changed elsewhere, and does not bring a removed row back', () => {
  const opened = { id: 'a', name: 'old', url: 'old' };
  expect(withRow([{ ...opened, url: 'theirs' }], opened, { name: 'mine' })).toEqual([
    { id: 'a', name: 'mine', url: 'theirs' },
  ]);
  expect(() => withRow([], opened, {})).toThrow(/removed elsewhere/);
});
