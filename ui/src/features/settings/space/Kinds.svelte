<script lang="ts">
  import type { SpaceRow } from '../../../bindings';
  import { ProgressBar, Section } from '../../../components';
  import { fileSize } from '../../../lib/text';
  import { placeOf } from './places';

  interface Props {
    title: string;
    description: string;
    rows: SpaceRow[];
    total: number;
  }

  let { title, description, rows, total }: Props = $props();
  // Sconce's own always show, for their bounds.
  const shown = $derived(rows.filter((row) => row.bytes > 0 || !row.is_yours));
</script>

<Section {title} {description}>
  {#each shown as { kind, label, bound, bytes } (kind)}
    <div class="kind" role="group" aria-label={label}>
      <div>
        <h3>{label}</h3>
        <p class="ui-hint">{bound}</p>
      </div>
      <div class="share">
        <ProgressBar
          value={bytes}
          max={total}
          label="Share of the total"
          tone={placeOf(kind).tone}
        />
      </div>
      <span class={['size numeric', { muted: bytes === 0 }]}>
        {bytes === 0 ? 'None' : fileSize(bytes)}
      </span>
    </div>
  {/each}
</Section>

<style>
  .kind {
    display: grid;
    grid-template-columns: minmax(0, 1fr) minmax(60px, 20%) 68px;
    align-items: center;
    gap: 16px;
    padding-block: 9px;
  }
  h3 {
    font-size: inherit;
    font-weight: 500;
  }
  .size {
    text-align: right;
    white-space: nowrap;
  }
  @media (width < 640px) {
    .kind {
      grid-template-columns: minmax(0, 1fr) auto;
      align-items: start;
      gap: 8px 12px;
    }
    .share {
      grid-area: 2 / 1 / auto / -1;
    }
  }
</style>
