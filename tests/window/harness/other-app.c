// Stands in for a file manager or an image editor. Its arguments are pairs of a MIME type and a file.
// It puts each file's content on the clipboard under that type, and its window can be dragged from.
#include <gtk/gtk.h>

static void give(GtkClipboard *clipboard, GtkSelectionData *data, guint place, gpointer argv) {
  gchar *content;
  gsize length;
  if (!g_file_get_contents(((char **)argv)[place], &content, &length, NULL)) exit(1);
  gtk_selection_data_set(data, gtk_selection_data_get_target(data), 8, (guchar *)content, length);
  g_free(content);
}

static void give_to_drop(GtkWidget *window, GdkDragContext *drag, GtkSelectionData *data,
                         guint place, guint time, gpointer argv) {
  give(NULL, data, place, argv);
}

int main(int argc, char **argv) {
  gtk_init(NULL, NULL);
  int count = argc / 2;
  GtkTargetEntry types[count];
  for (int i = 0; i < count; i++) types[i] = (GtkTargetEntry){argv[2 * i + 1], 0, 2 * i + 2};
  GtkClipboard *clipboard = gtk_clipboard_get(GDK_SELECTION_CLIPBOARD);
  gtk_clipboard_set_with_data(clipboard, types, count, give, NULL, argv);

  GtkWindow *window = GTK_WINDOW(gtk_window_new(GTK_WINDOW_TOPLEVEL));
  gtk_window_set_title(window, "Other app");
  gtk_window_set_default_size(window, 60, 60);
  gtk_window_set_keep_above(window, TRUE);
  gtk_window_set_accept_focus(window, FALSE);
  gtk_window_move(window, 0, 0);
  gtk_drag_source_set(GTK_WIDGET(window), GDK_BUTTON1_MASK, types, count, GDK_ACTION_COPY);
  g_signal_connect(window, "drag-data-get", G_CALLBACK(give_to_drop), argv);
  gtk_widget_show(GTK_WIDGET(window));
  gtk_main();
}
