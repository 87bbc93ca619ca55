import { expect, test, vi } from 'vitest';
import { shownToasts } from '../components/toasts.svelte';
import { Optimistic } from './optimistic.svelte';

vi.mock('../components', () => import('../components/toasts.svelte'));

test('a refused change shows at once, then goes back with the reason', async () => {
  const setting = new Optimistic(
    () => 'old',
    () => Promise.reject(new Error('The disk is full.')),
  );
  setting.value = 'new';
  expect(setting.value).toBe('new');
  await vi.waitFor(() => expect(setting.value).toBe('old'));
  expect(shownToasts().map(({ message }) => message)).toEqual(['The disk is full.']);
});

test('quick changes are saved in order, and the last one stays on show', async () => {
  let saved = 0;
  const seen = [];
  const setting = new Optimistic(
    () => saved,
    async (value) => {
      seen.push([saved, setting.value]);
      await Promise.resolve();
      saved = value;
    },
  );
  setting.value = 1;
  setting.value = 2;
  await vi.waitFor(() => expect(saved).toBe(2));
  expect(seen).toEqual([
    [0, 2],
    [1, 2],
  ]);
});
