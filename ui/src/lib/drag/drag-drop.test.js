// @vitest-environment jsdom
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { DragDrop } from './drag-drop.svelte';

let drag, drops, board, column, card, chat, ticket;

function pointer(type, over, x, y = 0) {
  // jsdom has no layout, so the test says what lies under the pointer.
  document.elementFromPoint = () => over;
  over.dispatchEvent(new MouseEvent(`pointer${type}`, { bubbles: true, clientX: x, clientY: y }));
}

function carry(source, over, x = 100, y = 100) {
  pointer('down', source, 0);
  pointer('move', over, x, y);
}

function clickArrives(element) {
  const onClick = vi.fn();
  element.addEventListener('click', onClick);
  element.click();
  return onClick.mock.calls.length === 1;
}

const leftovers = () =>
  document.querySelectorAll(
    '.ui-drag-ghost, [data-drop-active], [data-drag-source], [data-dragging], [data-under-drag]',
  ).length;

beforeEach(() => {
  vi.useFakeTimers();
  document.body.innerHTML = '<main><section><article></article><div><p></p></div></section></main>';
  [board, column, card, ticket, chat] = document.body.querySelectorAll('*');
  drag = new DragDrop();
  drops = [];
  const target = (name, accepts) =>
    drag.dropTarget({ accepts, onDrop: (payload) => drops.push(`${payload} on ${name}`) });
  target('column', () => true)(column);
  target('card', (payload) => payload === 'chat')(card);
  drag.draggable('ticket')(ticket);
  drag.draggable('chat')(chat);
});

afterEach(() => {
  pointer('cancel', board, 0);
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
});

test('a small movement is still a click', () => {
  carry(chat, chat, 2, 2);
  pointer('up', chat, 2, 2);
  expect(drops).toEqual([]);
  expect(clickArrives(chat)).toBe(true);
});

test('the innermost source drops on the innermost target that accepts it', () => {
  carry(chat, card);
  expect(drag.current).toBe('chat');
  expect([...document.querySelectorAll('[data-drop-active]')]).toEqual([card]);
  pointer('up', card, 100);
  carry(ticket, card);
  pointer('up', card, 100);
  expect(drops).toEqual(['chat on card', 'ticket on column']);
  expect(drag.current).toBeUndefined();
  expect(leftovers()).toBe(0);
});

test('a release outside every target drops nothing', () => {
  carry(chat, card);
  pointer('up', board, 100);
  expect(drops).toEqual([]);
});

test('only the click that ends a drag is swallowed', () => {
  carry(chat, card);
  pointer('up', card, 100);
  expect(clickArrives(card)).toBe(false);
  carry(chat, card);
  pointer('up', card, 100);
  vi.runOnlyPendingTimers();
  expect(clickArrives(card)).toBe(true);
});

test('Escape cancels, and the later release neither drops nor clicks', () => {
  carry(chat, card);
  document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape', bubbles: true }));
  pointer('move', card, 120);
  expect(leftovers()).toBe(0);
  pointer('up', card, 120);
  expect(drops).toEqual([]);
  expect(clickArrives(card)).toBe(false);
});

test('a drag outlives its source', () => {
  const detach = drag.draggable('chat')(board.appendChild(document.createElement('a')));
  carry(board.lastChild, column);
  detach();
  board.lastChild.remove();
  pointer('up', card, 100);
  expect(drops).toEqual(['chat on card']);
});

test('text cannot be selected until the release', () => {
  const selects = () => card.dispatchEvent(new Event('selectstart', { cancelable: true }));
  carry(chat, card);
  expect(selects()).toBe(false);
  pointer('up', card, 100);
  expect(selects()).toBe(true);
});

test.each([
  [295, 295, [1, 1]],
  [5, 150, [-1, 0]],
  [150, 150, [0, 0]],
])('resting at %s, %s scrolls board and column by %o', (x, y, directions) => {
  board.style.overflowX = column.style.overflowY = 'auto';
  board.getBoundingClientRect = column.getBoundingClientRect = () => new DOMRect(0, 0, 300, 300);
  board.scrollLeft = column.scrollTop = 500;
  carry(chat, card, x, y);
  vi.advanceTimersByTime(100);
  expect([board.scrollLeft, column.scrollTop].map((at) => Math.sign(at - 500))).toEqual(directions);
});
