<script lang="ts">
  import Settings from '@lucide/svelte/icons/settings';
  import SquarePen from '@lucide/svelte/icons/square-pen';
  import { useNavigation } from '../../app/navigation.svelte';
  import { router } from '../../app/router.svelte';
  import { IconButton, Kbd } from '../../components';
  import PoolStatus from './PoolStatus.svelte';
  import SidebarChats from './SidebarChats.svelte';
  import SidebarProjects from './SidebarProjects.svelte';

  const navigation = useNavigation();
</script>

<nav aria-label="Sidebar">
  <button type="button" class="new-chat" aria-label="New chat" onclick={() => navigation.newChat()}>
    <SquarePen size={15} />
    <span>New chat</span>
    <Kbd keys="Mod+N" plain />
  </button>
  <div class="groups">
    <SidebarProjects />
    <SidebarChats />
  </div>
  <footer>
    <PoolStatus />
    <IconButton
      icon={Settings}
      label="App settings"
      onclick={() => router.go({ page: 'settings' })}
    />
  </footer>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: var(--sidebar-width);
    border-right: 1px solid var(--line);
    background: var(--sidebar);
    -webkit-user-select: none;
    user-select: none;
  }
  .new-chat {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 30px;
    margin: 9px 10px 4px 8px;
    padding: 0 8px;
    border-radius: var(--radius-sm);
  }
  .new-chat:hover {
    background: var(--hover);
  }
  .new-chat span {
    flex: 1;
  }
  .groups {
    flex: 1;
    min-height: 0;
    /* The scrollbar's track is the right margin. */
    padding: 0 0 8px 8px;
    overflow-y: scroll;
  }
  footer {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: 4px;
    padding: 6px 8px 10px;
  }
</style>
