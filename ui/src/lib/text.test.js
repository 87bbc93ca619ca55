import { expect, test } from 'vitest';
import { clip, errorMessage, initials, plural } from './text';

test('plural follows the count', () => {
  expect([0, 1, 1200].map((count) => plural(count, 'chat'))).toEqual([
    '0 chats',
    '1 chat',
    '1,200 chats',
  ]);
  expect(plural(2, 'person', 'people')).toBe('2 people');
});

test.each([
  ['exact', 5, 'exact'],
  ['one two', 5, 'one…'],
  ['👩‍👩‍👧🇯🇵👍🏽x', 3, '👩‍👩‍👧🇯🇵…'],
  ['e\u0301e\u0301e\u0301', 2, 'e\u0301…'],
])('clip keeps whole characters of %s', (text, max, expected) => {
  expect(clip(text, max)).toBe(expected);
});

test.each([
  [' first middle last ', 'FL'],
  ['owner', 'O'],
  ['👩‍💻 bot', '👩‍💻B'],
  ['', ''],
])('the initials of "%s" are "%s"', (name, expected) => {
  expect(initials(name)).toBe(expected);
});

test.each([new Error('Refused'), { code: 'invalid', message: 'Refused' }, 'Refused'])(
  'errorMessage reads %o',
  (error) => {
    expect(errorMessage(error)).toBe('Refused');
  },
);
