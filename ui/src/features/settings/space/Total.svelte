<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { SpaceView } from '../../../bindings';
  import { fileSize } from '../../../lib/text';
  import { fullTime } from '../../../lib/time';
  import { PLACES } from './places';

  let { space, children }: { space: SpaceView; children: Snippet } = $props();

  const shares = $derived([
    { ...PLACES.data, bytes: space.in_data_folder },
    { ...PLACES.worktrees, bytes: space.in_worktrees },
    { ...PLACES.repositories, bytes: space.in_repositories },
  ]);
</script>

<section class="surface" aria-label="Total">
  <header>
    <div>
      <strong class="numeric">{fileSize(space.total)}</strong>
      <p class="muted">As of {fullTime(space.measured_at)}</p>
    </div>
    {@render children()}
  </header>
  <div class="bar" aria-hidden="true">
    {#each shares.filter(({ bytes }) => bytes > 0) as { label, tone, bytes } (label)}
      <span data-tone={tone} style:flex-grow={bytes}></span>
    {/each}
  </div>
  <ul>
    {#each shares as { label, tone, bytes } (label)}
      <li data-tone={tone}>{label} <span class="muted numeric">{fileSize(bytes)}</span></li>
    {/each}
  </ul>
</section>

<style>
  section {
    display: grid;
    gap: 14px;
    padding: 16px 14px;
    border-radius: var(--radius-lg);
  }
  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 12px;
  }
  strong {
    font-size: 26px;
    font-weight: 600;
    letter-spacing: -0.02em;
    line-height: 1.25;
  }
  .bar {
    display: flex;
    gap: 2px;
    height: 10px;
    overflow: hidden;
    border-radius: 5px;
  }
  .bar span {
    flex-basis: 3px;
    background: var(--tone);
  }
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 22px;
  }
  li {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  li::before {
    content: '';
    width: 8px;
    height: 8px;
    border-radius: 50%;
    background: var(--tone);
  }
</style>
