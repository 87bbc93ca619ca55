import { expect, test } from 'vitest';
import { byline } from './byline';
import { BLANK_NOTE, conflicts, patchOf } from './note-draft';

const edit = (values) => {
  const base = { ...BLANK_NOTE, body: 'first' };
  return { base, values: { ...base, ...values } };
};

test('a patch holds only what was changed', () => {
  expect(patchOf(edit({}))).toEqual({});
  expect(patchOf(edit({ audience: 'ai' }))).toEqual({ audience: 'ai' });
});

test.each([
  ['mine', 'theirs', true],
  ['mine', 'first', false],
  ['first', 'theirs', false],
  ['same', 'same', false],
])('typing “%s” while “%s” is saved conflicts: %s', (body, saved, expected) => {
  expect(conflicts(edit({ body }), saved)).toBe(expected);
});

test('the byline names the author, the agent and a narrow audience', () => {
  expect(byline({ by_me: true, via_agent: true, audience: 'ai' })).toBe('You, via agent · for AI');
  expect(byline({ author: 'unknown user', audience: 'both' })).toBe('unknown user');
});
