// @vitest-environment jsdom
import { flushSync, mount } from 'svelte';
import { expect, test, vi } from 'vitest';
import Markdown from '../components/Markdown.svelte';
import { MarkdownReader } from './markdown';

// jsdom lays nothing out, and loads no fonts.
document.fonts = new EventTarget();
vi.stubGlobal(
  'ResizeObserver',
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);

function render(text) {
  const target = document.createElement('div');
  mount(Markdown, { target, props: { text } });
  flushSync();
  return target.firstElementChild;
}

const read = (text) => new MarkdownReader().read(text);
const links = (root) => [...root.querySelectorAll('a')].map((link) => link.getAttribute('href'));

test.each([
  '<script>run()</script>',
  'a <b onclick="run()">b</b>',
  'Vec<String> & <!-- c -->',
  '<img src=x>',
  '<button value="x">b</button>',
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

test('a remote image is a button that names its true host, outside any link', () => {
  const url = 'https://example.org@example.com/c.png?a="b"';
  const root = render(`[![a <b> chart](${url})](https://example.net) ![local](c.png)`);
  const button = root.querySelector('button');
  expect(root.querySelector('img, a button')).toBeNull();
  expect(button.value).toBe(url);
  expect(button.getAttribute('aria-label')).toBe('Load image from example.com');
  expect(button.firstChild.textContent).toBe('a <b> chart');
  expect(links(root)).toEqual(['https://example.net']);
  expect(root.textContent).toContain('Image: local');
});

test('tables, tasks and references work across blocks', () => {
  const root = render('|a|\n|-|\n|[b][r]|\n\n- [x] done\n\n[r]: https://example.com');
  expect(links(root.querySelector('td'))).toEqual(['https://example.com']);
  expect(root.querySelector('li input')).toMatchObject({ checked: true, disabled: true });
});

test.each([
  ['```mermaid\npie', false],
  ['```mermaid\npie\n``', false],
  ['````mermaid\npie\n```', false],
  ['```mermaid\npie\n~~~', false],
  ['```mermaid\npie\n```', true],
  ['~~~Mermaid title\npie\n~~~~\n\nMore', true],
])('whether %j is closed is %s', (text, closed) => {
  expect(read(text)[0]).toMatchObject({ language: 'mermaid', closed });
});

test('a text read as it grows gives the same blocks as when read whole', () => {
  const lines = [
    '',
    '',
    '',
    'words *a*',
    '1. one',
    '- [ ] task',
    '  more',
    '    deep',
    '```',
    '> q',
  ];
  lines.push('# Head', '===', '|a|b|', '|-|-|', '[x][r]', '[r]: https://example.com', 'cr\r');
  let seed = 7;
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  for (let round = 0; round < 60; round++) {
    const text = Array.from({ length: 24 }, () => lines[below(lines.length)]).join('\n');
    const reader = new MarkdownReader();
    for (let end = 1; end <= text.length; end += 1 + below(6)) {
      const soFar = text.slice(0, end);
      expect(reader.read(soFar), JSON.stringify(soFar)).toEqual(read(soFar));
    }
  }
}, 60_000);

test('settled blocks are not read again, unless the text is replaced', () => {
  const reader = new MarkdownReader();
  const [first] = reader.read('One\n\nTwo\n\nThree');
  expect(reader.read('One\n\nTwo\n\nThree\n\nFour')[0]).toBe(first);
  expect(reader.read('Other')).toEqual(read('Other'));
});

test.each([
  ['quotes', (depth) => `${'>'.repeat(depth)} a`],
  ['lists', (depth) => `${'- '.repeat(depth)}a`],
  ['emphasis', (depth) => `${'**'.repeat(depth)}a${'**'.repeat(depth)}`],
])('%s that are nested too deep show as their source', (_, nested) => {
  expect(render(nested(20)).textContent.trim()).toBe('a');
  expect(render(nested(5000)).querySelector('pre').textContent).toBe(nested(5000));
});
