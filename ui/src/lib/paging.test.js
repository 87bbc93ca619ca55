import { expect, test } from 'vitest';
import { anchorOf, hasGapNear, oneAtATime, sliceAround, slotsOf } from './paging';

const rows = (names) => [...names].map((name) => ({ name }));
const name = (row) => row.name;

test('a slice is no larger far down a list than near its top', () => {
  expect(sliceAround({ first: 0, last: 7 })).toEqual({ offset: 0, limit: 38 });
  expect(sliceAround({ first: 100, last: 107 })).toEqual({ offset: 70, limit: 68 });
  expect(sliceAround({ first: 9000, last: 9007 })).toEqual({ offset: 8970, limit: 68 });
});

test('a page takes its places in the whole list', () => {
  expect(slotsOf({ items: rows('cd'), total: 5 }, 2)).toEqual([0, 1, ...rows('cd'), 4]);
  expect(slotsOf({ items: [], total: 2 }, 40)).toEqual([0, 1]);
});

test('more is fetched shortly before the view reaches a gap, in either direction', () => {
  const slots = slotsOf({ items: rows('x'.repeat(60)), total: 500 }, 100);
  expect(hasGapNear(slots, { first: 110, last: 149 })).toBe(false);
  expect(hasGapNear(slots, { first: 109, last: 120 })).toBe(true);
  expect(hasGapNear(slots, { first: 140, last: 150 })).toBe(true);
  expect(hasGapNear(rows('abc'), { first: 0, last: 2 })).toBe(false);
});

test.each([
  ['nothing changed', 'abcdef', { from: 2, to: 2 }],
  ['a row came above', 'zabcdef', { from: 2, to: 3 }],
  ['a row went above', 'bcdef', { from: 2, to: 1 }],
  ['the first row in view went', 'abdef', { from: 3, to: 2 }],
  ['the first row in view rose to the top', 'cabdef', { from: 3, to: 3 }],
  ['every row in view went', 'abf', undefined],
])('the anchor when %s', (_, after, anchor) => {
  expect(anchorOf(rows('abcdef'), rows(after), { first: 2, last: 4 }, name)).toEqual(anchor);
});

test('calls made during a run share the one that follows it', async () => {
  const finishes = [];
  const call = oneAtATime(() => new Promise((finish) => finishes.push(finish)));
  const first = call();
  await expect.poll(() => finishes.length).toBe(1);
  const later = [call(), call(), call()];
  await Promise.resolve();
  expect(finishes).toHaveLength(1);
  finishes[0]();
  await first;
  await expect.poll(() => finishes.length).toBe(2);
  finishes[1]();
  await Promise.all(later);
  expect(finishes).toHaveLength(2);
});
