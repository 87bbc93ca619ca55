<script lang="ts">
  import { highlight } from '../lib/highlight';
  import { openLink } from '../lib/links';
  import { markdownBlocks, sanitize } from '../lib/markdown';

  let { text }: { text: string } = $props();
  const blocks = $derived(markdownBlocks(text));

  function followLink(event: MouseEvent) {
    const link = event.target instanceof Element && event.target.closest('a');
    if (!link || event.button > 1) return;
    event.preventDefault();
    openLink(link.href);
  }

  function colourCode(root: HTMLElement) {
    if (!blocks.some((html) => html.includes('<pre>'))) return;
    root.querySelectorAll<HTMLElement>('pre > code[class]').forEach(highlight);
  }
</script>

<div
  class="ui-prose"
  role="presentation"
  onclick={followLink}
  onauxclick={followLink}
  {@attach colourCode}
>
  {#each blocks as html, index (index)}
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- sanitised here -->
    {@html sanitize(html)}
  {/each}
</div>
