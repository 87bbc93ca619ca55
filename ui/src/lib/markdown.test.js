// @vitest-environment jsdom
import { expect, test } from 'vitest';
import { markdownBlocks, sanitize } from './markdown';

function render(text) {
  const root = document.createElement('div');
  root.innerHTML = markdownBlocks(text).map(sanitize).join('');
  return root;
}

const links = (root) => [...root.querySelectorAll('a')].map((link) => link.getAttribute('href'));

test.each([
  '<script>run()</script>',
  'a <b onclick="run()">b</b>',
  'Vec<String> & <!-- c -->',
  '<img src=x>',
])('%s stays text', (text) => {
  const root = render(text);
  expect(root.textContent.trim()).toBe(text);
  expect(root.querySelector(':not(p)')).toBeNull();
});

test('only web and mail links are links', () => {
  const root = render(
    '[a](https://example.com) [b](mailto:b@example.com) [c](javascript:run()) [d](file:///d) [e](../e)',
  );
  expect(links(root)).toEqual(['https://example.com', 'mailto:b@example.com']);
  expect(root.textContent.trim()).toBe('a b c d e');
});

test('an image becomes a link and is not fetched', () => {
  const root = render('![a <b> chart](https://example.com/c.png)');
  expect(root.querySelector('img')).toBeNull();
  expect(links(root)).toEqual(['https://example.com/c.png']);
  expect(root.textContent.trim()).toBe('Image: a <b> chart');
});

test('tables, tasks and references work across blocks', () => {
  const root = render('|a|\n|-|\n|[b][r]|\n\n- [x] done\n\n[r]: https://example.com');
  expect(links(root.querySelector('td'))).toEqual(['https://example.com']);
  expect(root.querySelector('li input')).toMatchObject({ checked: true, disabled: true });
});
