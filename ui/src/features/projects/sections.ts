export const PROJECT_SECTIONS = [
  { value: 'general', label: 'General' },
  { value: 'tickets', label: 'Tickets' },
  { value: 'widgets', label: 'Widgets' },
];
