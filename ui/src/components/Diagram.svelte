<script lang="ts">
  import Code from '@lucide/svelte/icons/code';
  import { isDark } from '../lib/dark';
  import { drawDiagram, type Drawing } from '../lib/diagram';
  import { scrollable } from '../lib/scrollable';
  import CodeBlock from './CodeBlock.svelte';
  import IconButton from './IconButton.svelte';

  let { source }: { source: string } = $props();
  let drawing = $state.raw<Drawing>();
  let showSource = $state(false);
  const picture = $derived(drawing && 'url' in drawing ? drawing : undefined);

  $effect.pre(() => {
    const asked = drawDiagram(source, isDark());
    let wanted = true;
    if (asked instanceof Promise) void asked.then((drawn) => wanted && (drawing = drawn));
    else drawing = asked;
    return () => (wanted = false);
  });
</script>

{#snippet image()}
  {#if picture}
    <div class="picture" {@attach scrollable}>
      <img
        src={picture.url}
        alt="Diagram"
        width={picture.width}
        style:aspect-ratio="{picture.width} / {picture.height}"
        style:min-width="{picture.width * 0.6}px"
        draggable="false"
      />
    </div>
  {/if}
{/snippet}

<CodeBlock code={source} language="mermaid" body={picture && !showSource ? image : undefined}>
  {#snippet actions()}
    {#if picture}
      <IconButton
        size="sm"
        icon={Code}
        label="Diagram source"
        aria-pressed={showSource}
        onclick={() => (showSource = !showSource)}
      />
    {/if}
  {/snippet}
</CodeBlock>
{#if drawing && 'error' in drawing}
  <p class="error-text">This diagram could not be drawn. {drawing.error.split('\n')[0]}</p>
{/if}

<style>
  /* The message quotes arrows, which must read as they are typed. */
  p {
    font-variant-ligatures: none;
  }
  .picture {
    padding: 12px;
    overflow-x: auto;
    border-top: 1px solid var(--line);
    background: var(--card);
  }
  /* A wide one shrinks only as far as it stays legible, and then scrolls. */
  img {
    display: block;
    max-width: 100%;
    margin: 0 auto;
  }
</style>
