// Colouring runs on the main thread; longer code stays plain.
const MAX_CHARACTERS = 30_000;

/** Colours a `<code class="language-…">` element. The grammars load on first use. */
export async function highlight(code: HTMLElement): Promise<void> {
  const { default: hljs } = await import('highlight.js/lib/common');
  const language = /language-(\S+)/.exec(code.className)?.[1];
  if (code.dataset.highlighted || code.textContent.length > MAX_CHARACTERS) return;
  if (language && hljs.getLanguage(language)) hljs.highlightElement(code);
}
